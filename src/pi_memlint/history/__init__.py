"""What the repository held then and holds now. Rules ask `queries.History`."""
