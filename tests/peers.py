"""Other people's servers and clients, for the tests.

A server prints its port on loopback, and then a line of JSON for each thing that it gets.
"""

import asyncio
import email
import email.policy
import json
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote
from urllib.request import Request, urlopen
from wsgiref.simple_server import make_server


def tell(value: object) -> None:
    print(json.dumps(value), flush=True)


def smtp(mode: str = "usual") -> None:
    """With the mode `utf8` it offers SMTPUTF8, and with `closed` it serves nobody."""
    from aiosmtpd.smtp import SMTP, Envelope, Session

    class Handler:
        async def handle_EHLO(
            self,
            server: SMTP,
            session: Session,
            envelope: Envelope,
            hostname: str,
            responses: list[str],
        ) -> list[str]:
            session.host_name = hostname
            return ["554 no service for you"] if mode == "closed" else responses

        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("nobody@"):
                return "550 no such mailbox"
            if address.startswith("busy@"):
                return "450 4.2.0 try again later"
            if address.startswith("one-too-many@"):
                return "452 4.5.3 too many recipients"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            mail = email.message_from_bytes(
                envelope.content, policy=email.policy.default
            )
            headers = {name.lower(): str(value) for name, value in mail.items()}
            tell(
                {
                    "to": envelope.rcpt_tos,
                    "headers": headers,
                    "body": mail.get_content(),
                }
            )
            return "250 OK"

    async def serve():
        loop = asyncio.get_running_loop()
        server = await loop.create_server(
            lambda: SMTP(
                Handler(), hostname="localhost", enable_SMTPUTF8=mode == "utf8"
            ),
            "127.0.0.1",
            0,
        )
        tell(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(serve())


def soap():
    from spyne import Application, Boolean, Fault, Integer, ServiceBase, Unicode, rpc
    from spyne.protocol.soap import Soap11
    from spyne.server.wsgi import WsgiApplication

    class Bank(ServiceBase):
        @rpc(Unicode, Integer, _returns=Boolean)
        def approve(ctx, customer, amount):
            return amount <= 100

        @rpc(Unicode, Integer, _returns=Unicode)
        def book(ctx, note, amount):
            if amount == 0:
                raise Fault("Client.Empty", "nothing to book")
            tell({"note": note, "amount": amount})
            return f"booked {note}"

    bank = Application(
        [Bank], "urn:bank", in_protocol=Soap11(validator="lxml"), out_protocol=Soap11()
    )
    server = make_server("127.0.0.1", 0, WsgiApplication(bank))
    tell(server.server_port)
    server.serve_forever()


def unqualified_soap() -> None:
    """Checks requests against a schema with unqualified local elements, as JAX-WS has.

    Its replies are in ISO-8859-1.
    """
    from lxml import etree

    schema = etree.XMLSchema(
        etree.XML(
            """<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:desk">
              <element name="greet"><complexType><sequence>
                <element name="name" type="string"/>
              </sequence></complexType></element>
            </schema>"""
        )
    )
    soap = "{http://schemas.xmlsoap.org/soap/envelope/}"

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = etree.XML(self.rfile.read(int(self.headers["content-length"])))
            operation = request.find(f"{soap}Body")[0]
            envelope = etree.Element(f"{soap}Envelope")
            body = etree.SubElement(envelope, f"{soap}Body")
            if schema.validate(operation):
                self.send_response(200)
                greeting = etree.SubElement(body, "greeting")
                greeting.text = f"Grüß dich, {operation.findtext('name')}"
            else:
                self.send_response(500)
                fault = etree.SubElement(body, f"{soap}Fault")
                etree.SubElement(fault, "faultcode").text = "Client"
                etree.SubElement(fault, "faultstring").text = str(schema.error_log)
            self.send_header("content-type", "text/xml; charset=ISO-8859-1")
            self.end_headers()
            self.wfile.write(etree.tostring(envelope, encoding="ISO-8859-1"))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    tell(server.server_port)
    server.serve_forever()


def hook(secret):
    from cloudevents.v1.http import from_dict, from_http
    from standardwebhooks import Webhook

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, headers = (
                self.rfile.read(int(self.headers["content-length"])),
                dict(self.headers),
            )
            verified = Webhook(secret).verify(body, headers)
            is_batch = "batch" in self.headers["content-type"]
            for event in (
                map(from_dict, verified) if is_batch else [from_http(headers, body)]
            ):
                tell({"type": event["type"], "fields": event.data["fields"]})
            self.send_response(204)
            self.end_headers()

    server = HTTPServer(("127.0.0.1", 0), Handler)
    tell(server.server_port)
    server.serve_forever()


def index() -> None:
    """Keeps the rows of each key of a Change rule in SQLite, and gives all rows for a GET."""
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE TABLE entries (key TEXT, row TEXT, PRIMARY KEY (key, row))"
    )

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            for firing in json.loads(body):
                key = json.dumps(firing["data"]["bindings"], sort_keys=True)
                rows = [(key, json.dumps(row)) for row in firing["data"]["rows"]]
                database.execute("DELETE FROM entries WHERE key = ?", [key])
                database.executemany("INSERT INTO entries VALUES (?, ?)", rows)
            self.send_response(204)
            self.end_headers()

        def do_GET(self) -> None:
            rows = database.execute("SELECT row FROM entries")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps([json.loads(row) for (row,) in rows]).encode())

    server = HTTPServer(("127.0.0.1", 0), Handler)
    tell(server.server_port)
    server.serve_forever()


def post(url):
    """Posts one CloudEvent in both modes, and then another."""
    from cloudevents.v1.conversion import to_binary, to_structured
    from cloudevents.v1.http import CloudEvent

    first, second = (
        CloudEvent({"type": "t", "source": "urn:s"}, {"n": n}) for n in (1, 2)
    )
    for headers, body in [
        to_binary(first),
        to_structured(first),
        to_structured(second),
    ]:
        urlopen(Request(url, body, {"content-type": "application/json"} | headers))


def check(url):
    """Checks the metrics, the OpenAPI document, and the API's answers against that document."""
    from jsonschema import Draft202012Validator
    from openapi_spec_validator import validate
    from prometheus_client.parser import text_string_to_metric_families

    tell(
        [
            family.name
            for family in text_string_to_metric_families(
                urlopen(f"{url}/-/metrics").read().decode()
            )
        ]
    )
    document = json.load(urlopen(f"{url}/-/api/openapi.json"))
    validate(document)

    def check_answer(route, body=None, **parameters):
        operation = document["paths"][f"/-/api/{route}"]["post" if body else "get"]
        content = operation["responses"]["200"]["content"]
        request = Request(
            f"{url}/-/api/{route.format(**parameters)}",
            body and json.dumps(body).encode(),
            {"content-type": "application/json"},
        )
        answer = json.load(urlopen(request))
        Draft202012Validator(
            closed(document | content["application/json"]["schema"])
        ).validate(answer)
        assert answer.get("items", True), route
        return answer

    for route in [
        "server",
        "status",
        "documents",
        "instances",
        "deliveries",
        "sources",
    ]:
        check_answer(route)
    for rule in check_answer("rules")["items"]:
        check_answer("rules/{name}", name=quote(rule["name"]))
    for firing in check_answer("firings")["items"]:
        assert check_answer("firings/{id}", id=firing["id"])["change"]
        check_answer("firings/{id}/deliveries", id=firing["id"])
    draft = {
        "graph": "urn:draft",
        "turtle": """PREFIX ev: <http://EventFramework/Schema/>
            <urn:E> a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition "?n > 1" ;
              ev:takeAction [ a ev:Log ] .
            <urn:P> a ev:ComplexEvent ; ev:stages ( [ ev:await <urn:E> ] [ ev:await <urn:E> ] ) .""",
        "sample": {"steps": [{"event": "E", "fields": {"n": n}} for n in [1, 2]]},
    }
    assert check_answer("drafts/try", draft)["steps"][1]["open"]["items"]
    assert check_answer("drafts/check", draft | {"turtle": "wrong"})["problems"]


def closed(schema):
    """The same JSON schema, but one that refuses any member that it does not describe.

    A part of `allOf` must stay open, so a named object is closed where it is referred to.
    """

    def close(node, is_part=False):
        if isinstance(node, list):
            return [close(item, is_part) for item in node]
        if not isinstance(node, dict):
            return node
        parts = {
            key: close(value, key in ["allOf", "oneOf"])
            if key != "schemas"
            else {name: close(named, True) for name, named in value.items()}
            for key, value in node.items()
        }
        is_object = {"$ref", "properties", "allOf", "oneOf"} & node.keys()
        return parts | (
            {"unevaluatedProperties": False} if is_object and not is_part else {}
        )

    return close(schema)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
