"""The Train page of one data set, with its data files. frontend/site/train_page.js declares their keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Raw, json

from logreg_core.optimizers import BATCH_DESCENT
from logreg_core.scaling import Scaling
from logreg_lab.animation.cost_surface import compute_cost_surface
from logreg_lab.animation.frame_text import build_frame_text
from logreg_lab.animation.headline import describe_model
from logreg_lab.animation.menus import TrainingMenus, build_training_menus
from logreg_lab.animation.orientation import RATE_TIP, build_help_html, build_orientation_html
from logreg_lab.animation.panels import plot_training_cost
from logreg_lab.animation.payload import encode_payload
from logreg_lab.animation.sliders import describe_rate_scale, describe_slider, format_stops
from logreg_lab.animation.sweep_payload import build_sweep_payload
from logreg_lab.animation.timeline import Timeline, build_timeline, build_timeline_from_path
from logreg_lab.animation.training_payload import build_training_panels
from logreg_lab.animation.verdict import build_verdict
from logreg_lab.config.setting import Setting
from logreg_lab.export import parameters
from logreg_lab.lessons.course import TrainingInputs
from logreg_lab.plots.cost import COST_SCALES
from logreg_lab.report.html_page import PARAMETERS_FILE
from logreg_lab.site.data import SiteData, train_default_run
from logreg_lab.site.page import Page
from logreg_lab.site.poster import PosterPanel, build_poster
from logreg_lab.site.resources import Resources
from logreg_lab.site.run_grid import RunGrid, train_run_grid
from logreg_lab.training.config import ITERATION_STOPS, ModelConfig, OptimizerConfig
from logreg_lab.training.result import TrainingResult

# The iterations that are frames. They are fewer than in the app, to bound the size of the site.
_FRAME_ITERATIONS = (*range(13), *ITERATION_STOPS)


@dataclass(frozen=True, eq=False)
class ScalingData:
    """The files of all the runs on one data set with one scaling, and what the page shows before it loads them."""

    resources: Resources
    index_path: str
    poster: list[PosterPanel]
    model_description: str


@dataclass(frozen=True, eq=False)
class _RunEncoder:
    """Encodes runs that share the problem, the plotted points and the axes of the run in `inputs`."""

    data: SiteData
    inputs: TrainingInputs
    menus: TrainingMenus

    def encode_panels(self, training: TrainingResult, timeline: Timeline) -> Any:
        """Return the panels of `training`. Their first frames also serve each run that is a prefix of it."""
        model = training.problem.build_model(training.theta, self.inputs.threshold)
        surface = compute_cost_surface(training, self.menus.contour_parameters)
        panels = build_training_panels(training, model, self.inputs.points, timeline, surface, self.menus)
        return json.decode(encode_payload(panels, {}))["panels"]

    def encode_run(self, training: TrainingResult, timeline: Timeline) -> dict[str, Any]:
        """Return what depends on where a run ends: its text, its cost axes, its verdict and its parameters file."""
        cost_panel = plot_training_cost(training, timeline, COST_SCALES[self.menus.cost.selected_index], None)
        saved_model = parameters.build_from_run(training, self.data.published_source)
        return {
            "payload": build_frame_text(training, timeline),
            "cost_layout": cost_panel.layout,
            "verdict": build_verdict(training, timeline.accuracies[-1]),
            "parameters": parameters.serialize_parameters(saved_model).decode(),
        }

    def encode_sweep(self, setting: Setting[Any], trainings: Sequence[TrainingResult]) -> str:
        """Return the JSON of the preview of the slider of `setting`."""
        return build_sweep_payload(setting, trainings, self.inputs.points, self.menus, self.inputs.threshold)

    def encode_rate(self, trainings: Sequence[TrainingResult]) -> dict[str, Any]:
        """Return the file of one learning rate. `trainings` are its runs, from the shortest to the longest."""
        iterations = np.union1d(_FRAME_ITERATIONS, [training.run.iterations for training in trainings])
        timelines = []
        for training in trainings:
            run = training.run
            frames = iterations[iterations <= run.iterations]
            path = run.path[np.searchsorted(run.steps, frames)]
            timelines.append(build_timeline_from_path(training, self.inputs.threshold, frames, path, run.costs[frames]))
        panels = self.encode_panels(trainings[-1], timelines[-1])
        sweep = json.decode(self.encode_sweep(OptimizerConfig.iterations, trainings))
        for panel, sweep_panel in zip(panels, sweep["panels"], strict=True):
            if sweep_panel["data"] == panel["data"]:  # these copies would be a tenth of the site
                del sweep_panel["data"]
        return {"panels": panels, "runs": list(map(self.encode_run, trainings, timelines, strict=True)), "sweep": sweep}


def build_scaling_data(data: SiteData, scaling: Scaling) -> ScalingData:
    """Train and encode the automatic run and the run at every slider position, for `data` with `scaling`."""
    default_run = train_default_run(data, scaling)
    inputs = TrainingInputs(default_run)
    encoder = _RunEncoder(data, inputs, build_training_menus(default_run, inputs.main_inputs, {}))
    grid = train_run_grid(default_run)
    resources = Resources()
    timeline = build_timeline(default_run, inputs.threshold)
    panels = encoder.encode_panels(default_run, timeline)
    index = {
        "panels": panels,
        "automatic_run": encoder.encode_run(default_run, timeline),
        "sliders": _describe_sliders(grid, default_run),
        "rate_paths": [resources.add_data(encoder.encode_rate(trainings)) for trainings in grid.trainings],
        "rate_sweep_paths": [
            resources.add_data(Raw(encoder.encode_sweep(OptimizerConfig.learning_rate, trainings)))
            for trainings in zip(*grid.trainings, strict=True)
        ],
    }
    description = describe_model(default_run.problem, inputs.threshold)
    return ScalingData(resources, resources.add_data(index), build_poster({"panels": panels}), description)


def _describe_sliders(grid: RunGrid, default_run: TrainingResult) -> dict[str, Any]:
    rate, iterations = OptimizerConfig.learning_rate, OptimizerConfig.iterations
    rate_state = describe_slider(rate, "", grid.rate_scale.stops) | describe_rate_scale(grid.rate_scale)
    iterations_state = describe_slider(iterations, "", grid.iteration_stops)

    def describe(state: dict[str, Any], initial_value: float, automatic_value: float) -> dict[str, Any]:
        initial_text, automatic_text = format_stops([initial_value, automatic_value])
        if default_run.run.optimizer is not BATCH_DESCENT:  # Newton's values mean nothing on these sliders
            automatic_text = ""
        # The setting's own help is about typing a value.
        state |= {"help": "", "accepts_text": False}
        return {"state": state, "initial_text": initial_text, "automatic_text": automatic_text}

    return {
        rate.url_key: describe(rate_state, grid.rate_scale.automatic_rate, default_run.run.learning_rate),
        iterations.url_key: describe(iterations_state, grid.initial_iterations, default_run.run.iterations),
    }


def build_train_page(name: str, data: SiteData, data_by_scaling: Mapping[Scaling, ScalingData]) -> Page:
    """Return the page called `name` that shows the results of `build_scaling_data` for `data`."""
    default = data_by_scaling[ModelConfig.scaling.default]
    resources = Resources()
    for scaling_data in data_by_scaling.values():
        resources |= scaling_data.resources
    return Page(
        kind="train",
        name=name,
        title=data.title,
        credit=data.credit,
        poster=default.poster,
        fields={
            "model_description": default.model_description,
            "orientation": build_orientation_html(data.dataset, data.sample.description if data.sample else ""),
            "help": build_help_html([RATE_TIP]),
            "scaling_setting": ModelConfig.scaling,
        },
        script_data={
            "scalings": {scaling: scaling_data.index_path for scaling, scaling_data in data_by_scaling.items()},
            "title": f"{data.title} · {default.model_description}",
            "file_name": PARAMETERS_FILE,
        },
        resources=resources,
    )
