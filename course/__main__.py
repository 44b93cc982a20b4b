import shutil

from course import ROOT, slides, students

SITE = ROOT / "_build" / "html"

if __name__ == "__main__":
    if not (SITE / "index.html").exists():
        raise SystemExit("The slides are cut from the built site. Run `make book`.")
    out = SITE / "course"
    shutil.rmtree(out, ignore_errors=True)
    students.write(out / "students")
    slides.write(SITE, out / "slides")
    for name in ("students", "slides"):
        shutil.make_archive(str(out / name), "zip", out, name)
    print(f"Wrote the slides and the student copies to {out}")
