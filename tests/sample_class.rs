//! The made-up hw5 class gets the verdicts that are right for it.

mod common;

use common::*;
use serde_json::Value;

/// The faults that the expected verdicts speak of. The catalogue has more.
const CORE_FAULTS: &str = include_str!("core-faults.json");

#[test]
fn the_sample_class_gets_its_expected_verdicts() {
    let (_course, manifest) = impatient_hw5();
    let out = grade(manifest, repo("fixtures/hw5/class"), &["--seed", "1"]);
    let expected: Value = serde_json::from_str(&read(repo("fixtures/hw5/expected.json"))).unwrap();
    let core_faults: Value = serde_json::from_str(CORE_FAULTS).unwrap();
    for (student, tasks) in expected.as_object().unwrap() {
        let result = result(&out, student);
        for (id, expected) in tasks.as_object().unwrap() {
            let got = task(&result, id);
            for part in ["implementation", "test"] {
                let allowed =
                    expected[part].as_array().cloned().unwrap_or(vec![expected[part].clone()]);
                assert!(
                    expected[part].is_null() || allowed.contains(&got[part]),
                    "{student} {part}: {got:#}"
                );
            }
            let known = core_faults[id].as_array().unwrap();
            assert!(known.iter().all(|fault| got["faults"].get(fault.as_str().unwrap()).is_some()));
            let mut missed = unexposed(got);
            match expected["missed"].as_array() {
                None => assert_eq!(
                    missed.len(),
                    got["faults"].as_object().unwrap().len(),
                    "{student} {id}"
                ),
                Some(core) => {
                    missed.retain(|fault| known.contains(&(*fault).into()));
                    let mut core: Vec<_> =
                        core.iter().map(|fault| fault.as_str().unwrap()).collect();
                    core.sort();
                    missed.sort();
                    assert_eq!(missed, core, "{student} {id}");
                }
            }
        }
    }
    assert_eq!(result(&out, "by-the-book")["score"], 60.0);
    assert_eq!(result(&out, "by-the-book")["max"], 100.0);
    assert_eq!(task(&result(&out, "unfinished"), "gotAYahtzee")["score"], 0.0);
    assert!(read(out.path().join("students/happy-path/feedback.txt")).contains("never triggered"));

    let replay = |args: &[&str]| expect(0, faultmark().arg("replay").arg(out.path()).args(args));
    let said = replay(&["shares-the-bug", "dieToKeep"]);
    assert!(said.contains("dieToKeep([") && said.contains("testDieToKeep failed"), "{said}");
    assert!(said.contains(
        "Replayed: implementation wrong, test invalid\nRecorded: implementation wrong, test invalid"
    ));
    let said = replay(&["happy-path", "dieToKeep", "ties-low"]);
    assert!(
        said.contains("Run 1 on ties-low") && said.contains("Replayed: ties-low missed"),
        "{said}"
    );
    let said = expect(
        2,
        faultmark().arg("replay").arg(out.path()).args(["happy-path", "dieToKeep", "ties"]),
    );
    assert!(said.contains("no variant `ties`") && said.contains("ties-low"), "{said}");
}
