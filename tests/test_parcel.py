"""What takes a flow to a Ray worker."""

import dataclasses
import pickle

import headrace as hr
from headrace._parcel import Parcel


def test_a_parcel_carries_parameters_and_shows_them_in_neither_way_that_ray_describes_an_argument(tmp_path):
    flow = hr.Flow("tag", parameters={"token": "hunter2"})
    flow.input("in") >> flow.add("UpdateAttribute", {"token": "#{token}"}) >> flow.output("out")
    parcel = Parcel(flow)
    assert not dataclasses.is_dataclass(parcel)
    assert "hunter2" not in str(parcel)
    with pickle.loads(pickle.dumps(parcel)).open(tmp_path) as opened:
        assert [file.attributes["token"] for file in opened.run([hr.FlowFile("")])["out"]] == ["hunter2"]
