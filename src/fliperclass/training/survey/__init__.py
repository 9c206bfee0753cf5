"""Training the survey method: on a user's stars (`custom`), or the shipped model (`recipe`)."""

from fliperclass.training.survey.custom import train_survey
from fliperclass.training.survey.recipe import rebuild_survey

__all__ = ["rebuild_survey", "train_survey"]
