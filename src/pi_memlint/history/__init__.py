"""What the repository held then and holds now. Rules and claims ask a `history.History`."""
