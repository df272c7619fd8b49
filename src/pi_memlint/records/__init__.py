"""What pi-memlint stores about memory: the review record, baselines and kept copies."""
