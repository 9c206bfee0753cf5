"""Models: their files and their predictions. Nothing here imports a training library."""

from fliperclass.models.files import DEFAULT_MODEL, SHIPPED_MODELS, load_model, model_path, save_model
from fliperclass.models.model import Description, Model, Prediction

__all__ = [
    "DEFAULT_MODEL",
    "SHIPPED_MODELS",
    "Description",
    "Model",
    "Prediction",
    "load_model",
    "model_path",
    "save_model",
]
