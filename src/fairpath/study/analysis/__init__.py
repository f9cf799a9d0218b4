"""From a table of ratings to the results of a study, both as the paper did it and soundly."""
