"""The Layouts view: chains of Tenstorrent layout ops, and whether they are needed."""
