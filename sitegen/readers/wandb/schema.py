"""The fields of W&B's protobuf records that are read. All others are skipped unparsed."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# Each field is "number name type", and * marks a repeated one.
_MESSAGES = {
    "Record": "2 history History, 3 summary Items, 5 config Items, 12 metric Metric, 17 run Run,"
    "18 exit Exit, 23 preempting Empty, 26 environment Environment",
    "History": "1 items *bytes, 2 step Step",
    "Step": "1 number int64",
    "Items": "1 update *Item, 2 remove *Item",
    "Item": "1 key string, 2 nested_key *string, 16 value_json string",
    "HistoryItem": "1 key string, 2 nested_key *string, 5 integer sint64, 6 number double,"
    "8 json string, 16 value_json string",
    "Metric": "1 name string, 2 glob string, 4 step_metric string, 7 summary Best, 8 goal int32",
    "Best": "1 min bool, 2 max bool",
    "Run": "2 entity string, 4 config Items, 8 name string, 10 tags *string, 13 host string,"
    "17 start Time, 18 resumed bool, 21 git Git, 24 resume bool",
    "Empty": "",
    "Time": "1 seconds int64",
    "Git": "1 remote string, 2 commit string",
    "Exit": "1 code int32, 2 runtime int32, 3 not_complete bool",
    "Environment": "2 python string, 5 args *string, 6 program string, 7 codePath string,"
    "9 git Git, 12 host string, 13 username string",
}


def _message_classes(*names: str) -> list[Any]:
    field_type: Any = descriptor_pb2.FieldDescriptorProto
    # This edition tells an absent number from a zero, and refuses text that is not UTF-8.
    schema = descriptor_pb2.FileDescriptorProto(
        name="wandb.proto", syntax="editions", edition=descriptor_pb2.EDITION_2023
    )
    for message_name, fields in _MESSAGES.items():
        message = schema.message_type.add(name=message_name)
        for number, name, kind in map(str.split, filter(None, fields.split(","))):
            field = message.field.add(name=name, number=int(number))
            field.label = field_type.LABEL_REPEATED if "*" in kind else field_type.LABEL_OPTIONAL
            kind = kind.lstrip("*")
            if kind in _MESSAGES:
                field.type, field.type_name = field_type.TYPE_MESSAGE, kind
            else:
                field.type = getattr(field_type, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return [message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names]


Record, HistoryItem = _message_classes("Record", "HistoryItem")
