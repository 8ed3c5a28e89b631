"""REST and WebSocket clients that validate every message against protocol/openapi.json."""

import json

from jsonschema import Draft202012Validator, validators

from servers import ROOT

DOCUMENT = json.loads((ROOT / "protocol/openapi.json").read_text())
SCHEMAS = DOCUMENT["components"]["schemas"]


def resolve_reference(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return DOCUMENT["components"][section][name]


class Contract:
    """Also records the responses and the schema members that have been observed."""

    def __init__(self, http):
        self._http = http
        self.observed_responses = set()
        self.observed_members = set()
        names = {id(schema): name for name, schema in SCHEMAS.items()}
        base_validate_properties = Draft202012Validator.VALIDATORS["properties"]

        def validate_properties(validator, declared, instance, schema):
            errors = list(base_validate_properties(validator, declared, instance, schema))
            if not errors and id(schema) in names and isinstance(instance, dict):
                self.observed_members |= {(names[id(schema)], member) for member in instance}
            return errors

        def validate_reference(validator, reference, instance, _schema):
            return validator.descend(instance, resolve_reference({"$ref": reference}))

        keywords = {"properties": validate_properties, "$ref": validate_reference}
        self._validator = validators.extend(Draft202012Validator, keywords)

    def validate(self, schema, instance):
        self._validator(schema).validate(instance)

    def call_endpoint(self, server, status, method, path, body=None, headers=None, **parameters):
        """Sends a request, and expects `status`. `path` is a path template of the document."""
        operation = DOCUMENT["paths"][path][method]
        if body is not None and status < 400:
            self.validate(operation["requestBody"]["content"]["application/json"]["schema"], body)
        url = server.url + path.format(**parameters)
        response = self._http.request(method, url, json=body, headers=headers)
        assert response.status_code == status, response.text
        response_spec = resolve_reference(operation["responses"][str(status)])
        self.observed_responses.add((operation["operationId"], status))
        assert all(name in response.headers for name in response_spec.get("headers", {}))
        if "content" not in response_spec:
            assert not response.content
            return None
        media_type = response.headers["Content-Type"].split(";")[0]
        reply = response.json() if media_type == "application/json" else response.text
        self.validate(response_spec["content"][media_type]["schema"], reply)
        return reply

    def _validate_alternative(self, union, name, instance):
        """Validates against one named alternative of `union`: faster, and with clearer errors."""
        schema = {"$ref": f"#/components/schemas/{name}"}
        assert schema in SCHEMAS[union]["oneOf"]
        self.validate(schema, instance)

    async def send_message(self, socket, **message):
        self._validate_alternative("ClientMessage", f"{message['op'].title()}Message", message)
        await socket.send(json.dumps(message))

    async def receive_event(self, socket):
        event = json.loads(await socket.recv())
        self._validate_alternative("ServerEvent", f"{event['event'].title()}Event", event)
        return event

    async def send_request(self, socket, until=("end", "error"), **message):
        """Sends `message`, and returns the first event whose type is in `until`."""
        await self.send_message(socket, id=message["op"], **message)
        while (event := await self.receive_event(socket))["event"] not in until:
            pass
        return event
