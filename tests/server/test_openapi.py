import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
EXAMPLES = int(os.environ.get("NOWTHEN_TEST_EXAMPLES", "4"))  # For each operation.


def test_generated_requests_get_the_documented_responses_and_never_a_500(connect, brain):
    http = connect(rate_limit=0)
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = set()
    for operation in operations:
        # Random names alone would only ever meet an empty brain.
        memory = brain.remember("My sister Ilka lives in Graz.").changes[0].memory
        real = {"brain": brain.name, "id": memory.id, "name": "Ilka"}

        @settings(
            max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        @given(
            case=st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode),
            known=st.sampled_from([real, {}]),
        )
        def send(case, known):
            names = case.path_parameters
            names.update({name: known[name] for name in names.keys() & known})
            response = case.call_and_validate(base_url=str(http.base_url), checks=CHECKS)
            statuses.add(response.status_code)

        send()
    assert {200, 404, 422} <= statuses
