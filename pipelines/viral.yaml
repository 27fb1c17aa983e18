# 1,800 viral proteins (capsid, tail or other), on the defaults for proteins; needs no download
data: {corpus: viral}
