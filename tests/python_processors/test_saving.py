"""A saved flow has none of a Python processor's sensitive values, even where only the type knows of them."""

import json

import pytest

import headrace as hr

BODY = """
{imports}

def getPropertyDescriptors(self):
    return [PropertyDescriptor("Key", "", sensitive=True), PropertyDescriptor("Region", "")]

def transform(self, context, file):
    return Result("success")
"""


def saved(flow, tmp_path):
    with flow:
        flow.save(tmp_path / "saved.json")
    return (tmp_path / "saved.json").read_text()


def properties(text):
    return json.loads(text)["flowContents"]["processors"][0]["properties"]


def loaded(extensions, type_name="Probe", **fields):
    processor = {"identifier": "p", "type": type_name, "properties": {"Key": "hunter2", "Region": "eu"}, **fields}
    return hr.Flow.load({"flowContents": {"name": "f", "processors": [processor]}}, extensions=extensions.path)


@pytest.mark.parametrize("type_name", ["Probe", "python.Probe"])
def test_the_type_is_asked_where_the_flow_has_no_descriptor(workers, tmp_path, type_name):
    workers.write(BODY.format(imports=""))
    assert properties(saved(loaded(workers, type_name), tmp_path)) == {"Region": "eu"}


@pytest.mark.parametrize(("key", "kept"), [("hunter2", {}), ("#{Token}", {"Key": "#{Token}"})])
def test_a_built_flow_installs_a_type_that_cannot_say_otherwise(workers, wheel, tmp_path, key, kept):
    wheel("helper", "1")
    workers.write(BODY.format(imports="import helper"), dependencies=["helper"])
    flow = hr.Flow("f", extensions=workers.path, parameters={"Token": "hunter2"} if kept else {})
    flow.add("Probe", {"Key": key, "Region": "eu"})
    text = saved(flow, tmp_path)
    assert "hunter2" not in text
    assert properties(text) == {**kept, "Region": "eu"}


def test_nothing_is_saved_if_the_type_cannot_be_asked(workers, tmp_path):
    workers.write(BODY.format(imports="import absent"))
    with pytest.raises(hr.InvalidFlow, match=r"which values are sensitive.*absent"):
        saved(loaded(workers), tmp_path)
    assert not (tmp_path / "saved.json").exists()


def test_descriptors_spare_the_import(workers, tmp_path):
    workers.write(BODY.format(imports="import absent"))
    flow = loaded(workers, propertyDescriptors={"Key": {"sensitive": True}, "Region": {"sensitive": False}})
    assert properties(saved(flow, tmp_path)) == {"Region": "eu"}


def test_an_engine_exports_none_of_the_values_of_a_type_that_cannot_be_asked(workers, tmp_path):
    workers.write(BODY.format(imports="import absent"))
    with hr.Engine(tmp_path / "data", extensions=workers.path) as engine:
        assert properties(saved(engine.upload(loaded(workers)).export(), tmp_path)) == {}
