"""The JSON Schema of pipeline files, made from the settings classes."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from seqsvm.core.settings import Settings
from seqsvm.data.settings import DataSettings
from seqsvm.pipeline.catalogue import stage_types
from seqsvm.pipeline.descriptions import descriptions
from seqsvm.pipeline.extends import SECTIONS
from seqsvm.pipeline.load import RunSettings
from seqsvm.pipeline.stages import STAGE_NAME, ModelWiring, Wiring, own_keys
from seqsvm.training.spec import Labelling

_NUMBER_AS_TEXT = r"^(inf|[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+)$"


class _AsTyped(GenerateJsonSchema):
    """Editors' YAML parsers guess types that our loader does not, so allow for their guesses."""

    def float_schema(self, schema: Any) -> dict[str, Any]:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": _NUMBER_AS_TEXT}

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def model_schema(self, schema: Any) -> dict[str, Any]:
        described, texts = super().model_schema(schema), descriptions(schema["cls"])
        for key, entry in described["properties"].items():
            entry["description"] = texts[key]
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_present(self, field: Any) -> bool:
        return not field.get("serialization_exclude")


def json_schema() -> dict[str, Any]:
    """No key is required, as any of them may come from a file that is extended."""
    stages = [stage for section in SECTIONS for stage in stage_types(section).values()]
    classes: list[type[Settings]] = [DataSettings, RunSettings, Wiring, ModelWiring, Labelling, *stages]
    names, found = models_json_schema([(each, "validation") for each in classes], schema_generator=_AsTyped)
    definitions = found["$defs"]

    def popped(settings: type[Settings]) -> dict[str, Any]:
        definition: dict[str, Any] = definitions.pop(names[settings, "validation"]["$ref"].rpartition("/")[2])
        definition.pop("required", None)
        return definition

    wiring = popped(Wiring)["properties"]
    shared = {
        "features": wiring,
        "kernels": wiring,
        "models": popped(ModelWiring)["properties"] | popped(Labelling)["properties"],
    }
    properties = {
        "extends": {
            "description": "Bundled names or paths to start from; later ones win.",
            "type": ["string", "array"],
            "items": {"type": "string"},
        },
        "data": popped(DataSettings),
    }
    for section in SECTIONS:
        cases = []
        for name, stage in stage_types(section).items():
            own = popped(stage)
            keys = dict.fromkeys(shared[section], True) | {
                key: own["properties"][key] for key in own_keys(stage)
            }
            definitions[name] = own | {"title": name, "properties": keys}
            chosen = {"type": "object", "properties": {"type": {"const": name}}, "required": ["type"]}
            cases.append({"if": chosen, "then": {"$ref": f"#/$defs/{name}"}})
        common = shared[section] | {"type": {"enum": list(stage_types(section))}}
        properties[section] = {
            "type": ["object", "null"],
            "propertyNames": {"pattern": f"^{STAGE_NAME}$"},
            "additionalProperties": {"type": ["object", "null"], "properties": common, "allOf": cases},
        }
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A seqsvm pipeline",
        "type": "object",
        "properties": properties | popped(RunSettings)["properties"],
        "additionalProperties": False,
        "$defs": definitions,
    }
