"""The pages of the preset races."""

import json

from logreg_lab.animation.race_payload import build_race_animation, build_race_view
from logreg_lab.lessons.course import TrainingInputs
from logreg_lab.report.html_table import build_html_table
from logreg_lab.report.race import build_race_table
from logreg_lab.site.data import SiteData
from logreg_lab.site.page import Page, build_page_name
from logreg_lab.site.poster import build_poster
from logreg_lab.site.resources import Resources
from logreg_lab.training.race import train_preset_race
from logreg_lab.training.race_config import PRESET_TITLES


def get_race_name(preset: str) -> str:
    """Return the name of the page of the race `preset`."""
    return build_page_name("race", preset)


def build_race_page(preset: str, data: SiteData, inputs: TrainingInputs) -> Page:
    """Return the page of the race `preset` on `data`."""
    trainings = train_preset_race(preset, inputs.training)
    payload = json.loads(build_race_animation(trainings, inputs.main_inputs, race_id=preset).payload)
    results = build_race_table(trainings)
    resources = Resources()
    return Page(
        kind="race",
        name=get_race_name(preset),
        title=PRESET_TITLES[preset],
        credit=data.credit,
        poster=build_poster(payload),
        fields={"data_title": data.title, "results": build_html_table(results), "note": results.note},
        script_data={"path": resources.add_data({"payload": payload, "view": build_race_view(trainings, data.title)})},
        resources=resources,
    )
