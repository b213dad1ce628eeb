batchsight_library(ganglia text pugixml::pugixml)
