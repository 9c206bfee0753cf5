"""Models: their files and their predictions. Nothing here imports a training library."""
