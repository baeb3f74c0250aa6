"""The sliders with a text input, which are custom components and so are not among AppTest's widgets."""

import json


class TypedSlider:
    """One slider, with the attributes of an AppTest widget that `App` reads."""

    type = "typed_slider"

    def __init__(self, app_test, proto):
        self._app_test = app_test
        self._id = proto.id
        self.state = json.loads(proto.json or proto.mixed.json)["state"]
        self.label = self.state["label"]
        self.value = self.state["text"]

    def build_edit(self, value):
        """Return the widget states after `value` is typed, or after the thumb is released there."""
        states = self._app_test._tree.get_widget_states()
        edit = {"id": self.state["edit_id"] + 1, "text": str(value)}
        states.widgets.add(id=self._id, json_value=json.dumps({"edit": edit}))
        return states


def list_typed_sliders(app_test):
    """Return the sliders of the latest run of `app_test`."""
    protos = (element.proto for element in app_test.get("bidi_component"))
    return [TypedSlider(app_test, proto) for proto in protos if proto.component_name == "logreg_slider"]
