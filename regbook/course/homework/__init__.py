"""`regbook homework`: one notebook for a class, marked on each student's own rows."""
