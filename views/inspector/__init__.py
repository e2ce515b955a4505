"""The pane that describes the selected op."""
