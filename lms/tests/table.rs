use faultmark_lms::table::{Table, number};

fn table(text: &str) -> anyhow::Result<Table> {
    Table::parse(text.as_bytes(), &[&["a", "b"]])
}

#[test]
fn rows_are_numbered_as_in_a_spreadsheet() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "\nTitle\n A \tB\n\n\"1\n1\"\t2\n\t\n\n\n3\n".replace('\n', end);
        let numbers: Vec<_> = table(&text).unwrap().rows().map(|row| row.number).collect();
        assert_eq!(numbers, [5, 9]);
    }
}

#[test]
fn a_legacy_encoding_is_read() {
    let table =
        Table::parse(b"a;b\nTr\xe8s bien, r\xe9ponse compl\xe8te;2\n", &[&["a", "b"]]).unwrap();
    assert_eq!(table.rows().next().unwrap().cell(0), "Très bien, réponse complète");
}

#[test]
fn rows_that_would_be_misread_are_refused() {
    let error = |text| table(text).err().unwrap().to_string();
    assert!(error("a,b\n1,2\n1,2,5\n").contains("row 3 has more cells"));
    assert!(error("a,b\n1,\"2\n3,4\n").contains("row 2 opens a quote"));
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (cell, value) in [
        ("2", 2.0),
        (" 2,5 ", 2.5),
        (".5", 0.5),
        ("'3.", 3.0),
        ("-1", -1.0),
        ("2,50E+01", 25.0),
        ("1,000.50", 1000.5),
        ("1.000,50", 1000.5),
    ] {
        assert_eq!(number(cell), Some(value), "{cell}");
    }
    for cell in ["", ".", "NaN", "inf", "1e999", "2/3", "50%", "1.2.3", "2 5", "=1+1", "2e"] {
        assert_eq!(number(cell), None, "{cell}");
    }
}

#[test]
fn formulas_stay_text() {
    let (table, mut out) = (table("a,b\n").unwrap(), Vec::new());
    let mut editor = table.edit(&mut out).unwrap();
    editor.append(&[(0, "=1+1"), (1, "\t@x")]).unwrap();
    editor.finish().unwrap();
    let text = String::from_utf8(out).unwrap();
    assert_eq!(text, "a,b\n'=1+1,'\t@x\n");
    assert_eq!(self::table(&text).unwrap().rows().next().unwrap().cells, ["=1+1", "@x"]);
}

#[test]
fn any_edits_read_back_as_made() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = ["x", "é", ",", ";", "\"", "\n", "\r\n", " ", "|"];
    for _ in 0..300 {
        let header = ["a,b", "a;b\r\n", "\u{feff}a|b\n\n", "a\tb\r"][random.usize(..4)];
        let (mut text, mut expected) = (header.to_owned(), Vec::<[String; 2]>::new());
        for _ in 0..4 {
            let cell = |random: &mut fastrand::Rng| {
                let middle: String = (0..3).map(|_| random.choice(pieces).unwrap()).collect();
                format!("{}{middle}é", random.choice(["\"", "x"]).unwrap())
            };
            let (before, mut out) = (table(&text).unwrap(), Vec::new());
            let mut editor = before.edit(&mut out).unwrap();
            let mut rows = before.rows();
            expected.retain_mut(|cells| {
                let (row, choice) = (rows.next().unwrap(), random.usize(..4));
                if let Some(old) = cells.get_mut(choice) {
                    *old = cell(&mut random);
                    editor.set(&row, &[(choice, old)]).unwrap();
                } else if choice == 2 {
                    editor.remove(&row).unwrap();
                }
                choice != 2
            });
            for _ in 0..random.usize(..3) {
                let cells = [cell(&mut random), cell(&mut random)];
                editor.append(&[(0, &cells[0]), (1, &cells[1])]).unwrap();
                expected.push(cells);
            }
            editor.finish().unwrap();
            text = String::from_utf8(out).unwrap();
            let read: Vec<_> = table(&text).unwrap().rows().map(|row| row.cells).collect();
            assert_eq!(read, expected, "{text:?}");
        }
    }
}
