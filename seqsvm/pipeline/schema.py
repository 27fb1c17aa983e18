"""The JSON Schema of pipeline files, made from the settings classes."""

from collections.abc import Mapping, Sequence

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from seqsvm.core.settings import Settings
from seqsvm.data.settings import DataSettings
from seqsvm.pipeline.descriptions import descriptions
from seqsvm.pipeline.document import SECTIONS
from seqsvm.pipeline.load import RunSettings
from seqsvm.pipeline.stages import STAGE_NAME, ModelWiring, Wiring, own_keys, stage_types
from seqsvm.training.spec import Labelling

_NUMBER_AS_TEXT = r"^(inf|[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+)$"
_EXTENDS = {
    "description": "Bundled names or paths to start from; later ones win.",
    "type": ["string", "array"],
    "items": {"type": "string"},
}


class _EditorSchema(GenerateJsonSchema):
    """An editor's YAML parser takes `1e-3` for text and `no` for false. We do not, so allow for both."""

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": _NUMBER_AS_TEXT}

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described, texts = super().model_schema(schema), descriptions(schema["cls"])
        for key, entry in described["properties"].items():
            if texts.get(key):
                entry["description"] = texts[key]
        return described

    def field_title_should_be_set(self, schema: Mapping[str, object]) -> bool:
        return False

    def field_is_present(self, field: Mapping[str, object]) -> bool:
        return not field.get("serialization_exclude")


def json_schema() -> JsonSchemaValue:
    """The schema, as `seqsvm schema` prints it."""
    stages = [stage for section in SECTIONS for stage in stage_types(section).values()]
    schemas, definitions = _class_schemas(
        [DataSettings, RunSettings, Wiring, ModelWiring, Labelling, *stages]
    )
    properties = {"extends": _EXTENDS, "data": schemas[DataSettings]}
    for section in SECTIONS:
        shared_keys = schemas[Wiring]["properties"]
        if section == "models":
            shared_keys = schemas[ModelWiring]["properties"] | schemas[Labelling]["properties"]
        for name, stage in stage_types(section).items():
            # The section describes the shared keys, so a type has only to allow them.
            own = {key: schemas[stage]["properties"][key] for key in own_keys(stage)}
            allowed = dict.fromkeys(shared_keys, True) | own
            definitions[name] = schemas[stage] | {"title": name, "properties": allowed}
        properties[section] = _section_schema(list(stage_types(section)), shared_keys)
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A seqsvm pipeline",
        "type": "object",
        "properties": properties | schemas[RunSettings]["properties"],
        "additionalProperties": False,
        "$defs": definitions,
    }


def _class_schemas(
    classes: Sequence[type[Settings]],
) -> tuple[dict[type[Settings], JsonSchemaValue], JsonSchemaValue]:
    """Each class's schema, and the definitions that those refer to."""
    references, whole = models_json_schema(
        [(settings, "validation") for settings in classes], schema_generator=_EditorSchema
    )
    definitions = whole["$defs"]
    schemas = {}
    for settings in classes:
        name = references[settings, "validation"]["$ref"].removeprefix("#/$defs/")
        schemas[settings] = definitions.pop(name)
        schemas[settings].pop("required", None)  # any key may come from a file that is extended
    return schemas, definitions


def _section_schema(types: list[str], shared_keys: JsonSchemaValue) -> JsonSchemaValue:
    """Names, each with a stage whose `type` picks the definition that it must meet."""
    cases = [
        {
            "if": {"type": "object", "properties": {"type": {"const": name}}, "required": ["type"]},
            "then": {"$ref": f"#/$defs/{name}"},
        }
        for name in types
    ]
    return {
        "type": ["object", "null"],
        "propertyNames": {"pattern": f"^{STAGE_NAME}$"},
        "additionalProperties": {
            "type": ["object", "null"],
            "properties": shared_keys | {"type": {"enum": types}},
            "allOf": cases,
        },
    }
