# 9,100 Reuters stories with one of 52 topics each, on the defaults for text
data: {corpus: reuters-r52}
