import subprocess
import sys
from pathlib import Path

TWO_SITES = """
import sys, httpx
from fairpath.advice.recommender import load_adviser
from fairpath.web.site import Site, configure
configure(Site())
from fairpath.web.student.app import StudentApp

advisers = [load_adviser(None), load_adviser(sys.argv[1])]
assert advisers[0].questions != advisers[1].questions
apps = [StudentApp(adviser) for adviser in advisers]
for adviser, app in zip(advisers, apps):
    client = httpx.Client(transport=httpx.WSGITransport(app), base_url="http://localhost")
    asked = [question["item"] for question in client.get("/api/questions").json()["questions"]]
    assert asked == [question.item for question in adviser.questions]
    assert client.get("/model.json").json()["items"] == list(adviser.model.items)
    assert client.get("/api/docs").is_success
"""


def test_one_process_serves_two_models():
    model = Path(__file__).parents[1] / "formats/model-1/fair.fairpath"
    subprocess.run([sys.executable, "-c", TWO_SITES, model], check=True)
