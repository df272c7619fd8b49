"""Where memory is kept: the table of writers, and the search for their stores."""
