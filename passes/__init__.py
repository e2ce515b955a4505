"""The pass registry, pipelines, external tools and the built-in passes."""
