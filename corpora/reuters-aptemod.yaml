description: "Reuters-21578, ApteMod: the 7,769 + 3,019 ModApte stories that have one of the 90 categories"
cut_of: reuters21578
data: {format: reuters, kind: text, task: multilabel}
shared_categories: true
labelled_only: true
without: ["1199"] # a training headline that the distributed ApteMod does not have
