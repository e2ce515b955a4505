"""Each presenter keeps one pane in step with the document, and turns its signals into changes."""
