import pytest

import notes2clusters


def test_every_page_draws_every_view(saved_run, open_page):
    report = saved_run.folder / "report"
    for name in (
        "index",
        "index.en",
        "analogies",
        "specialty-kardiologia",
        "specialty-ortopedia.en",
    ):
        page = open_page(report / f"{name}.html")
        assert page.locator("figure .main-svg").count() >= page.locator("figure").count() > 0
        assert page.locator(".synthetic").is_visible()
        for link in page.locator("a:not([href^='#'])").all():
            assert (report / link.get_attribute("href")).exists()
        for menu in page.locator("select").all():
            for index in range(menu.locator("option").count()):
                menu.select_option(index=index)


def test_the_overview_gives_each_specialtys_counts(saved_run, open_page):
    page = open_page(saved_run.folder / "report" / "index.en.html")
    for row in saved_run.overview.itertuples():
        numbers = page.locator("tr", has_text=row.specialty).locator("td.number").all_inner_texts()
        assert numbers[:2] == [str(row.clustered), str(row.clusters)]


def test_the_map_recolours_and_the_language_switches(saved_run, open_page):
    page = open_page(saved_run.folder / "report" / "specialty-kardiologia.html")
    page.select_option("#figure-map select", label="Według rozpoznania")
    page.locator("#figure-map .legendtext", has_text="I10 Nadciśnienie").wait_for()
    page.click(".languages a[lang=en]")
    assert page.locator("#cards h2").inner_text() == "Clusters in detail"


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")]
)
def test_figures_are_saved(saved_run, open_page, kind, start):
    page = open_page(saved_run.folder / "report" / "index.html")
    with page.expect_download() as download:
        page.click(f"button[data-format={kind}]")
    assert download.value.path().read_bytes().startswith(start)


def test_markup_from_the_export_stays_text(cardiology, open_page, tmp_path):
    markup = "</script><img src=x onerror=alert(1) x><a href=//example.invalid x>y"
    frame = cardiology.assign(
        specialty=f"'=1+1 {markup}", doctor_id=markup + cardiology["doctor_id"]
    )
    (tmp_path / "names.csv").write_text(f"specialty,cluster,name\n'=1+1 {markup},1,{markup}\n")
    settings = {
        "language": "en",
        "show_doctor_ids": True,
        "cluster_names": tmp_path / "names.csv",
        "clusters": 2,
    }
    notes2clusters.run(frame, tmp_path / "run", **settings)
    page = open_page(next((tmp_path / "run" / "report").glob("specialty-*[!l].html")))
    page.select_option("#figure-map select", label="By doctor")
    assert markup in page.locator("h1").inner_text()
    assert markup in page.locator("#cluster-1 h3").inner_text()
    assert page.locator("img, a[*|href*='example']").count() == 0
    assert page.locator("#figure-diagnoses .annotation").count() > 2  # two clusters give one axis


def test_the_disease_table_is_searchable(export, open_page, tmp_path):
    notes2clusters.diseases(export, tmp_path / "run")
    page = open_page(tmp_path / "run" / "report" / "index.html")
    page.fill("input[type=search]", "łuszczyca")
    assert page.locator("#nearest tbody tr:visible td:first-child").all_inner_texts() == [
        "L40 Łuszczyca"
    ]
