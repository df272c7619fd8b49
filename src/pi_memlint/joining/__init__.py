"""Git's merge driver for shared memory: it joins two branches' versions of a file note by note."""
