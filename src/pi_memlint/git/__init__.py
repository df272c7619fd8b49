"""Everything that runs git. The hook's path uses plumbing; history goes through GitPython."""
