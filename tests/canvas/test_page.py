"""The web canvas in Chromium. Every test also fails on a console error."""

import base64
import json
from itertools import pairwise
from pathlib import Path

import pytest
from browsing import Canvas, expect, upload
from definitions import connection, context, download, processor
from serving import eventually

STANDARD = "org.apache.nifi.processors.standard."
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
MARKUP = "<img src=x onerror=alert(1)>"


def source(text="hello", name="make", period="1 hour", **attributes):
    return processor(name, {"Custom Text": text, **attributes}, f"{STANDARD}GenerateFlowFile", schedulingPeriod=period)


def python(name):
    return processor(
        name,
        type=name,
        bundle={"artifact": "python-extensions", "version": "1.2"},
        autoTerminatedRelationships=["failure", "original"],
    )


def column(*processors, name="column", **fields):
    """Each leads to the next, and the last to a funnel. A connection has its source's name."""
    names = [*(it["identifier"] for it in processors), "end"]
    return {
        "name": name,
        "processors": [it | {"position": {"x": 0, "y": 260 * row}} for row, it in enumerate(processors)],
        "funnels": [{"identifier": "end", "position": {"x": 152, "y": 260 * len(processors)}}],
        "connections": [connection(a, b, "success", name=f"from {a}") for a, b in pairwise(names)],
        **fields,
    }


def show(canvas, group, *contexts):
    ids = upload(canvas.server, download(group, *contexts))
    canvas.log_in(ids["group"])
    return ids


def start(canvas):
    canvas.click("Start", canvas.page.get_by_role("toolbar", name="Operate"))


def open_flowfile(canvas, words):
    expect(canvas.tag(words)).to_contain_text(" · ")
    canvas.tag(words).click()
    canvas.panel.locator("table", has_text="Queued for").get_by_role("button").first.click()


def component(canvas, kind, id):
    return canvas.server.get(f"/{kind}/{id}")["component"]


def test_build_run_read_fix_export_and_import(canvas):
    page, panel, dialog = canvas.page, canvas.panel, canvas.dialog
    show(canvas, {"name": "Orders"})

    canvas.add("GenerateFlowFile")
    canvas.field("Custom Text").fill("hello")
    canvas.field("Batch Size").fill("many")
    expect(canvas.field("Batch Size")).to_have_attribute("aria-invalid", "true")
    canvas.apply()
    canvas.add("Stamp")
    expect(canvas.box("Stamp")).to_contain_text("Python, environment ready")
    canvas.field("Stamp").fill("?")
    for relationship in ["failure", "original"]:
        canvas.field(f"Terminate {relationship}").check()
    canvas.apply()
    canvas.add("UpdateAttribute")
    canvas.field("Store State").select_option("Store state locally")
    canvas.field("Stateful Variables Initial Value").fill("0")
    canvas.add_property("seen", "${getStateValue('seen'):plus(1)}")
    canvas.apply()
    canvas.click("Add a funnel")
    expect(canvas.box("funnel")).to_be_attached()
    canvas.fit()
    canvas.connect("GenerateFlowFile", "Stamp")
    canvas.connect("Stamp", "UpdateAttribute")
    canvas.click("Connect", dialog)
    canvas.connect("UpdateAttribute", "funnel")
    dialog.get_by_label("set state fail").check()
    canvas.click("Connect", dialog)

    expect(canvas.box("GenerateFlowFile")).to_contain_text("Batch Size: ")
    canvas.open("GenerateFlowFile")
    canvas.field("Batch Size").fill("1")
    expect(canvas.field("Batch Size")).to_have_attribute("aria-invalid", "false")
    canvas.tab("Settings")
    canvas.field("Run schedule").fill("1 hour")
    canvas.apply()
    page.keyboard.press("Escape")
    start(canvas)
    expect(canvas.box("Stamp").get_by_role("img", name="running")).to_be_visible()

    open_flowfile(canvas, "set state fail")
    expect(dialog.locator("pre")).to_have_text("HELLO?")
    expect(dialog.get_by_role("row", name="seen 1")).to_be_visible()
    canvas.tab("Lineage")
    expect(dialog.get_by_role("listitem").filter(has_text="Stamp").last).to_contain_text("key.length")
    canvas.click("Close", dialog)
    page.keyboard.press("Escape")

    canvas.click("Download")
    dialog.get_by_label("With its components' state").check()
    with page.expect_download() as saved:
        canvas.click("Stop and download")
    assert saved.value.suggested_filename == "Orders.json"
    exported = Path(saved.value.path()).read_text()

    expect(dialog).to_be_hidden()
    canvas.drop("Orders.json", exported)
    expect(dialog).to_contain_text("Headrace can run all of this flow")
    dialog.get_by_label("Name of the new group").fill("Again")
    canvas.click("Import", dialog)
    canvas.click("Open")
    expect(page.get_by_role("navigation")).to_have_text("HeadraceOrdersAgain")
    canvas.open("UpdateAttribute")
    canvas.tab("State")
    expect(panel.get_by_role("row", name="seen 1")).to_be_visible()
    canvas.click("Clear state")
    canvas.click("Clear", dialog)
    expect(panel).to_contain_text("It has no state")


def test_a_wrong_password_is_refused_and_a_logout_ends_the_login(canvas):
    canvas.page.goto(f"{canvas.server.url}/nifi")
    canvas.page.get_by_label("Password").fill("wrong")
    canvas.click("Log in")
    expect(canvas.page.get_by_role("alert")).to_contain_text("not valid")
    assert "400" in canvas.complaints.pop()
    canvas.log_in()
    token = canvas.page.evaluate("sessionStorage['headrace.token']")
    canvas.click("Log out")
    expect(canvas.page.get_by_label("Password")).to_be_visible()
    assert canvas.server.request("GET", "/nifi-api/flow/status", Authorization=f"Bearer {token}").status == 401


def test_names_and_content_stay_text(canvas):
    label = {
        "identifier": "label",
        "label": MARKUP,
        "position": {"x": 400, "y": 0},
        "style": {"background-color": "url(/x)"},
    }
    make = source(MARKUP, **{"mime.type": "text/html", "filename": MARKUP}) | {"name": MARKUP}
    show(canvas, column(make, name=MARKUP, labels=[label]))
    expect(canvas.box("label")).to_have_text(MARKUP)
    expect(canvas.box(MARKUP)).to_contain_text(MARKUP)
    start(canvas)
    open_flowfile(canvas, "from make")
    expect(canvas.dialog.locator("pre")).to_have_text(MARKUP)
    expect(canvas.page.locator("img[src=x]")).to_have_count(0)
    assert "TrustedHTML" in canvas.page.evaluate(
        "() => { try { document.body.innerHTML = 'x' } catch (e) { return e.message } }"
    )
    eventually(lambda: canvas.page.title() and canvas.complaints)
    assert "TrustedHTML" in canvas.complaints.pop()


def test_content_is_shown_as_what_it_is(canvas):
    dialog = canvas.dialog
    decode = processor(
        "decode",
        {"Mode": "Decode", "Encoding": "base64"},
        f"{STANDARD}EncodeContent",
        autoTerminatedRelationships=["failure"],
    )
    sources = [
        source('[{"id":12345678901234567890,"tags":["a"]},{"id":2,"note":"x, {y}"}]', "json"),
        source('\ufeffname,said\r\nAda,"one, ""two"""\r\n', "csv", **{"mime.type": "text/csv"}),
    ]
    group = column(source(PIXEL), decode)
    for index, it in enumerate(sources):
        group["processors"].append(it | {"position": {"x": 500 + 400 * index, "y": 0}})
        group["connections"].append(connection(it["name"], "end", "success", name=f"from {it['name']}"))
    show(canvas, group)
    start(canvas)

    open_flowfile(canvas, "from json")
    expect(dialog.locator(".grid td")).to_have_text(["12345678901234567890", '["a"]', "", "2", "", "x, {y}"])
    canvas.tab("JSON")
    expect(dialog.locator("pre")).to_contain_text('"id": 12345678901234567890')
    assert dialog.locator("pre").text_content().strip() == json.dumps(
        json.loads(sources[0]["properties"]["Custom Text"]), indent=2
    )
    canvas.click("Close", dialog)

    open_flowfile(canvas, "from csv")
    expect(dialog.locator(".grid :is(th, td)")).to_have_text(["name", "said", "Ada", 'one, "two"'])
    canvas.click("Close", dialog)

    open_flowfile(canvas, "from decode")
    expect(dialog.get_by_alt_text("The content")).to_have_js_property("naturalWidth", 1)
    canvas.tab("Hex")
    expect(dialog.locator("pre")).to_contain_text("00000000  89 50 4e 47")
    with canvas.page.expect_download() as saved:
        canvas.click("Download the content")
    assert Path(saved.value.path()).read_bytes() == base64.b64decode(PIXEL)


def test_an_expression_is_tried_and_a_flowfile_replayed_and_dropped(canvas):
    ids = show(canvas, column(source(colour="red"), processor("paint")))
    canvas.open("make")
    canvas.click("Run once", canvas.panel)
    expect(canvas.tag("from make")).to_contain_text("1 · 5 B")
    canvas.open("paint")
    canvas.add_property("colour", "${colour:toUpper()}")
    expect(canvas.panel.locator("output")).to_have_text("RED")
    canvas.click("Apply and start")

    open_flowfile(canvas, "from paint")
    canvas.tab("Lineage")
    step = canvas.dialog.get_by_role("listitem").filter(has_text="paint")
    expect(step.locator("del, ins")).to_have_text(["red", "RED"])
    canvas.click("Replay", step)
    expect(canvas.tag("from paint")).to_contain_text("2 · 10 B")
    canvas.click("Close", canvas.dialog)
    canvas.click("Empty the queue")
    canvas.click("Empty", canvas.dialog)
    expect(canvas.page.get_by_role("status")).to_contain_text("Dropped 2 FlowFiles")
    assert canvas.server.get(f"/connections/{ids['paint-end']}")["status"]["aggregateSnapshot"]["flowFilesQueued"] == 0


def test_boxes_show_back_pressure_tracebacks_and_environments(canvas):
    group = column(source(period="20 ms"), python("Faulty"), python("Needy"))
    group["connections"].append(
        connection("make", "Needy", "success", name="jam", backPressureObjectThreshold=3, bends=[{"x": 520, "y": 320}])
    )
    show(canvas, group)
    expect(canvas.box("Needy")).to_contain_text("Python, not loaded")
    expect(canvas.box("Needy")).to_contain_text("its dependencies cannot be installed")
    start(canvas)
    expect(canvas.tag("jam")).to_contain_text("back pressure")
    expect(canvas.box("Needy")).to_contain_text("Bottleneck")
    expect(canvas.box("Faulty")).to_contain_text(
        "ValueError: invalid literal for int() with base 10: '<b>ten</b>' (Faulty.py"
    )
    canvas.open("Faulty")
    expect(canvas.panel.locator("pre")).to_contain_text("Traceback (most recent call last)")
    canvas.page.get_by_role("button", name="Bulletins").click()
    expect(canvas.panel.get_by_role("link", name="Faulty").first).to_be_visible()


def test_delete_move_and_layout_are_undone_and_redone(canvas):
    keys = canvas.page.keyboard
    ids = show(canvas, column(source(), processor("paint", {"colour": "red"})))

    def drawn():
        flow = canvas.server.get(f"/flow/process-groups/{ids['group']}")["processGroupFlow"]["flow"]
        parts = [it["component"] for it in flow["processors"] + flow["connections"]]
        return {it["name"]: (it.get("position"), it.get("config", {}).get("properties")) for it in parts}

    def becomes(condition):
        eventually(lambda: condition(drawn()))

    before = drawn()
    canvas.open("paint")
    keys.press("ArrowRight")
    becomes(lambda now: now["paint"][0]["x"] > 0)
    expect(canvas.page.get_by_role("button", name="Undo")).to_be_enabled()
    moved = drawn()
    keys.press("Delete")
    expect(canvas.page.locator(".tag")).to_have_count(0)
    # The connections go first, and the page may show that before the processor has gone.
    becomes(lambda now: list(now) == ["make"])
    keys.press("Control+z")
    becomes(lambda now: now == moved)
    keys.press("Control+z")
    becomes(lambda now: now == before)
    keys.press("Control+Shift+z")
    expect(canvas.page.get_by_role("status")).to_contain_text("Redone: Move paint")
    assert drawn() == moved

    keys.press("Shift+L")
    becomes(lambda now: now["paint"][0]["x"] == now["make"][0]["x"] and now["paint"][0]["y"] > now["make"][0]["y"])


def test_a_group_comes_back_with_its_connections(canvas):
    inner = {
        "identifier": "inner",
        "name": "inner",
        "position": {"x": 0, "y": 300},
        "inputPorts": [{"identifier": "in", "name": "door"}],
    }
    ids = show(
        canvas, {"name": "outer", "processors": [source() | {"position": {"x": 0, "y": 0}}], "processGroups": [inner]}
    )
    canvas.open("make")
    canvas.page.keyboard.press("c")
    expect(canvas.dialog.get_by_label("To its port")).to_contain_text("door")
    canvas.click("Connect", canvas.dialog)
    expect(canvas.tag("success to door")).to_be_visible()
    canvas.box("inner").click(button="right")
    canvas.dialog.get_by_role("button", name="Delete").click()
    canvas.click("Delete", canvas.dialog)
    expect(canvas.box("inner")).to_be_hidden()
    canvas.click("Undo")
    expect(canvas.tag("success to door")).to_be_visible()
    canvas.box("inner").dblclick()
    expect(canvas.box("door")).to_be_visible()
    canvas.page.go_back()
    expect(canvas.box("make")).to_be_visible()
    assert canvas.page.url.endswith(ids["group"])


def test_two_people_edit_one_processor(canvas, browser):
    ids = show(canvas, column(source()))
    with Canvas(browser, canvas.server) as other:
        other.log_in(ids["group"])
        for window in (canvas, other):
            window.open("make")
        canvas.field("Custom Text").fill("mine")
        other.field("Custom Text").fill("theirs")
        other.field("Batch Size").fill("7")
        other.apply()

        expect(canvas.panel.get_by_role("alert")).to_contain_text("Custom Text is now theirs")
        expect(canvas.field("Custom Text")).to_have_value("mine")
        canvas.click("Apply mine")
        expect(other.field("Custom Text")).to_have_value("mine")
        other.click("Undo")
        expect(other.page.get_by_role("status")).to_contain_text("Someone has changed make since")
    properties = component(canvas, "processors", ids["make"])["config"]["properties"]
    assert (properties["Custom Text"], properties["Batch Size"]) == ("mine", "7")


def test_services_and_parameters(canvas):
    writer = {"identifier": "writer", "name": "writer", "type": "org.apache.nifi.json.JsonRecordSetWriter"}
    convert = processor(
        "convert", {"Record Writer": "writer"}, f"{STANDARD}ConvertRecord", autoTerminatedRelationships=["failure"]
    )
    group = column(source("city\n#{City}"), convert, controllerServices=[writer], parameterContextName="places")
    ids = show(canvas, group, context("places", {"Key": None}, sensitive=["Key"]))

    canvas.click("Parameters")
    canvas.field("New parameter").fill("City")
    canvas.page.keyboard.press("Enter")
    canvas.field("City").fill("Oslo")
    canvas.field("Key").fill("hunter22")
    canvas.apply()
    expect(canvas.field("Key")).to_have_value("********")

    canvas.open("convert")
    canvas.panel.get_by_role("button", name="New service").first.click()
    canvas.pick("csv")
    expect(canvas.field("Record Reader").locator("option:checked")).to_have_text("CSVReader")
    canvas.apply()
    canvas.page.keyboard.press("Escape")
    canvas.click("Start with services")
    open_flowfile(canvas, "from convert")
    expect(canvas.dialog.locator("pre")).to_contain_text('"city": "Oslo"')
    canvas.click("Close", canvas.dialog)

    canvas.click("Services")
    canvas.click("writer")
    canvas.click("Disable to edit")
    expect(canvas.box("convert")).to_contain_text("is disabled")
    canvas.field("Pretty Print JSON").select_option("true")
    canvas.click("Apply and enable")
    expect(canvas.box("convert").get_by_role("img", name="running")).to_be_visible()
    assert component(canvas, "processors", ids["convert"])["state"] == "RUNNING"


def test_search_and_the_theme(canvas):
    page = canvas.page
    upload(canvas.server, download(column(source("a needle"), name="haystack")))
    canvas.log_in()
    page.keyboard.press("/")
    canvas.pick("needle")
    expect(page.get_by_role("navigation")).to_contain_text("haystack")
    expect(canvas.field("Custom Text")).to_have_value("a needle")
    expect(canvas.box("make")).to_be_in_viewport(ratio=1)

    expect(canvas.panel).to_have_css("background-color", "rgb(255, 255, 255)")
    page.keyboard.press("t")
    page.reload()
    expect(canvas.panel).to_have_css("background-color", "rgb(27, 33, 42)")
    page.keyboard.press("?")
    expect(canvas.dialog).to_contain_text("Lay out automatically")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (json.dumps(download(column(processor("old", type="org.example.Gone")))), "Not supported by Headrace"),
        ("<x", "cannot be read"),
    ],
    ids=["unsupported", "unreadable"],
)
def test_a_dropped_file_creates_nothing_until_it_is_accepted(canvas, content, said):
    ids = show(canvas, {"name": "empty"})
    canvas.drop("flow.json", content)
    expect(canvas.dialog).to_contain_text(said)
    canvas.click("Close", canvas.dialog)
    assert canvas.server.get(f"/process-groups/{ids['group']}/process-groups") == {"processGroups": []}
    canvas.complaints[:] = [it for it in canvas.complaints if content != "<x" or "400" not in it]


def test_boxes_without_positions_are_shown_apart_and_labels_go_on_framing_them(canvas):
    frame = {"identifier": "frame", "label": "Both", "position": {"x": -20, "y": -40}, "width": 400, "height": 460}
    show(canvas, {"name": "heap", "processors": [processor("a"), processor("b")], "labels": [frame]})

    def is_framed():
        label, *boxes = (canvas.box(name).bounding_box() for name in ["label", "a", "b"])
        sides = [("x", "width"), ("y", "height")]
        return all(
            label[at] < it[at] < it[at] + it[size] < label[at] + label[size] for it in boxes for at, size in sides
        )

    above, below = (canvas.box(name).bounding_box() for name in "ab")
    assert above["y"] + above["height"] < below["y"]
    canvas.click("Lay out automatically")
    eventually(lambda: canvas.box("a").bounding_box()["y"] == canvas.box("b").bounding_box()["y"] and is_framed())


def test_the_mouse_moves_bends_and_extends_and_the_keyboard_selects_and_duplicates(canvas):
    page = canvas.page
    ids = show(canvas, column(source()))

    def drag(right, down):
        page.mouse.down()
        page.mouse.move(800 + right, 500 + down, steps=4)
        page.mouse.up()

    canvas.tag("from make").click()
    expect(canvas.panel).to_contain_text("make → Funnel")
    canvas.tag("from make").hover()
    drag(-400, 0)
    [bend] = eventually(lambda: component(canvas, "connections", ids["make-end"]).get("bends"))
    assert bend["x"] < 0
    canvas.click("Close the panel")

    canvas.box("make").hover()
    drag(-100, -300)
    eventually(lambda: component(canvas, "processors", ids["make"])["position"]["y"] < 0)

    canvas.box("make").hover()
    canvas.box("make").locator(".react-flow__handle").hover()
    drag(400, 100)
    canvas.pick("LogAttribute")
    expect(page.get_by_label("connection from make to LogAttribute")).to_be_attached()

    canvas.box("make").focus()
    page.keyboard.press("Enter")
    expect(canvas.field("Custom Text")).to_have_value("hello")
    page.keyboard.press("Control+d")
    expect(canvas.panel.get_by_role("heading", level=2)).to_have_text("make copy")
    expect(canvas.field("Custom Text")).to_have_value("hello")


def test_the_flow_is_read_once_when_it_opens_and_once_for_an_edit(canvas):
    asked = []
    canvas.page.on("request", lambda it: asked.append(it.url))
    ids = show(canvas, column(source()))

    def reads_after_three_polls():
        for _ in range(3):
            with canvas.page.expect_response("**/totals"):
                pass
        return sum(url.endswith(f"/flow/process-groups/{ids['group']}") for url in asked)

    assert reads_after_three_polls() == 1
    canvas.click("Add a funnel")
    expect(canvas.box("funnel")).to_have_count(2)
    assert reads_after_three_polls() == 2


def test_an_edit_by_another_just_after_the_flow_is_read_appears(canvas):
    ids = upload(canvas.server, download({"name": "empty"}))

    def edit_behind(route):
        answer = route.fetch()
        body = {"revision": {"version": 0}, "component": {"label": "late"}}
        assert canvas.server.call("POST", f"/process-groups/{ids['group']}/labels", body).status == 201
        route.fulfill(response=answer)

    canvas.log_in()
    canvas.page.route(f"**/flow/process-groups/{ids['group']}", edit_behind, times=1)
    canvas.page.goto(f"{canvas.server.url}/#{ids['group']}")
    expect(canvas.box("label")).to_have_text("late")


def test_an_undo_waits_for_the_edit_that_is_under_way(canvas):
    show(canvas, {"name": "empty"})
    canvas.click("Add a funnel")
    expect(canvas.box("funnel")).to_be_visible()
    held = []
    canvas.page.route("**/labels", lambda route: held.append(route))
    canvas.click("Add a label")
    eventually(lambda: canvas.page.title() and held)
    canvas.click("Undo")
    held[0].continue_()
    expect(canvas.page.get_by_role("status")).to_contain_text("Undone: Add label")
    expect(canvas.box("funnel")).to_be_visible()
