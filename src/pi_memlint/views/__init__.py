"""The working tree, git's index and a commit, behind one interface."""
