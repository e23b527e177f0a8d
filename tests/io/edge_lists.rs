use nearwalk::data::{Kind, Remedy, Values};
use nearwalk::io::{Edition, Format, ReadOptions, Role};

use super::{assert_refused, column, edges, open, read, remedy};

fn notes(name: &str, content: &str) -> String {
    open(name, content, ReadOptions::default()).unwrap().1
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let saved = [
        "a b 0.5\nb c 2\nc d 3\nd a 4",
        "# a square\n% 4 4\n  a\tb  0.5 # first\n\nb c 2\r\nc\td 3\rd a 4\n",
        "a b 0,5\nb c 2,0\nc d 3,0\nd a 4,0\n",
        "a b {'weight': 0.5, 'x': 1}\nb c {'x': 1, 'weight': np.int64(2)}\nc d {'weight': 3, 'x': 1}\nd a {'weight': 4}",
        "a,b,{'weight': 0.5, 'x': 1}\nb,c,{'weight': 2}\nc,d,{'weight': 3}\nd,a,{'weight': 4}",
        "\u{feff}Source,Target,Weight\r\na,b,0.5\r\nb,c,2\r\n,,\r\nc,d,3\r\nd,a,4\r\n",
        "sep=;\nMy graph, 2024;;\n;;\nSOURCE;TARGET;WEIGHT;\na;b;0,5;\nb;c;2;\nc;d;3;\nd;a;4;\n",
        "\"weight\", \"to\", \"from\"\n\"0,5\", \"b\", a\n2, c , b\n3, d, c\n4, a, d\n",
        ",0,1,2\n0,a,b,0.5\n1,b,c,2\n2,c,d,3\n3,d,a,4\n",
        "\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" 0.5\n\"2\" \"b\" \"c\" 2\n\"3\" \"c\" \"d\" 3\n\"4\" \"d\" \"a\" 4\n",
        "person\tfriend\tmeetings\na\tb\t0.5\nb\tc\t2\nc\td\t3\nd\ta\t4\n",
        "# weight source target\n0.5 a b\n2 b c\n3 c d\n4 d a\n",
        "source|target|weight\na|b|0.5\nb|c|2\nsource|target|weight\nc|d|3\nd|a|4\n",
    ];
    let utf16: Vec<u8> = saved[5].encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in saved.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        for name in ["a.csv", "a.EDGELIST"] {
            let shown = String::from_utf8_lossy(content);
            assert_eq!(
                edges(&read(name, content)),
                ["a b 0.5", "a d 4", "b c 2", "c d 3"],
                "{shown}"
            );
        }
    }
    super::mutation::survives("a.csv", saved[7].as_bytes());
    super::mutation::survives("a.csv", saved[6].as_bytes());
}

#[test]
fn names_are_text() {
    let names = |name, content| read(name, content).names.unwrap().to_vec();
    let mixed = names("a.edgelist", "NA 7\n007 7\n10 7.0\n2 123456789012\n");
    assert_eq!(mixed, ["2", "7", "10", "NA", "007", "7.0", "123456789012"]);
    let quoted = names(
        "a.csv",
        "source,target\n\"Du Bois, W.\",\"a \"\"b\"\"\nc\"\n#rust,New York\n# a remark\n",
    );
    assert_eq!(quoted, ["Du Bois, W.", "a \"b\"\nc", "#rust", "New York"]);
    assert_eq!(
        names("a.edgelist", "source a\nsource target\na target\n"),
        ["source", "a", "target"]
    );
}

#[test]
fn grouped_thousands_are_read_where_they_are_certain() {
    for weight in [
        "1,250,000",
        "1,250,000.0",
        "1.250.000,0",
        "1\u{a0}250\u{a0}000",
        "1'250'000.00",
    ] {
        assert_eq!(
            edges(&read("a.csv", format!("from;to;weight\na;b;{weight}\n"))),
            ["a b 1250000"]
        );
    }
    assert_refused("a.csv", "from;to;weight\na;b;1.2.2024\n", "not a number");
    assert_refused(
        "a.csv",
        "from;to;weight\na;b;0,5\nb;c;1.250\n",
        "line 3: the weight \"1.250\" could be",
    );
}

#[test]
fn a_word_among_numbered_nodes_is_pointed_out() {
    assert!(notes("a.csv", "from,to\n1,2\n2,3\n3,sum\n").contains("numbered, apart from \"sum\""));
}

#[test]
fn merges_are_counted() {
    let content = "a b 1\na b 2\nb a 2.5\nc c\n";
    assert_eq!(edges(&read("a.edgelist", content)), ["a b 5.5", "c c 1"]);
    for note in [
        "Merged 1 repeated edge",
        "Merged 1 pair",
        "weight 1 to 1 edge",
    ] {
        assert!(notes("a.edgelist", content).contains(note), "{note}");
    }
    let directed = open(
        "a.edgelist",
        content,
        ReadOptions {
            directed: Some(true),
            ..ReadOptions::default()
        },
    );
    assert_eq!(edges(&directed.unwrap().0), ["a b 3", "b a 2.5", "c c 1"]);
}

#[test]
fn a_type_column_gives_the_direction() {
    let content = "Source,Target,Type,Id,Weight\nb,a,Directed,0,2\nb,c,Undirected,1,3\n";
    assert_eq!(edges(&read("a.csv", content)), ["b a 2", "b c 3", "c b 3"]);
    assert_eq!(
        read("a.csv", content)
            .table("edge")
            .unwrap()
            .columns
            .last()
            .unwrap()
            .name,
        "Id"
    );
    let undirected = open(
        "a.csv",
        content,
        ReadOptions {
            directed: Some(false),
            ..ReadOptions::default()
        },
    );
    assert_eq!(edges(&undirected.unwrap().0), ["a b 2", "b c 3"]);
}

#[test]
fn the_header_option_settles_a_doubtful_first_row() {
    let with = |header, content| {
        edges(
            &open(
                "a.csv",
                content,
                ReadOptions {
                    header,
                    ..ReadOptions::default()
                },
            )
            .unwrap()
            .0,
        )
    };
    assert_eq!(with(Some(true), "who,whom\na,b\n"), ["a b 1"]);
    assert_eq!(with(Some(false), "from,to\na,b\n"), ["a b 1", "from to 1"]);
    for content in [
        "who,whom\nann,bo\nbo,cy\n",
        "0,1\n35,70\n70,9\n",
        "0,1,2\n0,1,4\n1,2,5\n",
        "head,tail,3\nann,bo,2\n",
    ] {
        assert_eq!(remedy("a.csv", content), Remedy::Header);
        assert_eq!(
            with(Some(false), content).len(),
            with(Some(true), content).len() + usize::from(!content.contains('4'))
        );
    }
    assert_eq!(
        remedy("a.txt", "source target\nsource a\na target\n"),
        Remedy::Header
    );
}

#[test]
fn a_header_is_told_from_data() {
    let cases: [(&str, &[&str]); 16] = [
        (
            "source,target\nsource,a\na,sink\n",
            &["a sink 1", "a source 1"],
        ),
        (
            "source,target\nsource,a\na,target\nsource,target\n",
            &["a source 1", "a target 1", "source target 1"],
        ),
        (
            "from,to,weight\ngo,to,1\nto,school,2\n",
            &["go to 1", "school to 2"],
        ),
        ("from,to,3\nto,school,2\n", &["from to 3", "school to 2"]),
        (
            "ann,bo\nparent,child\nbo,cy\n",
            &["ann bo 1", "bo cy 1", "child parent 1"],
        ),
        ("0,1\nann,bo\nbo,cy\n", &["ann bo 1", "bo cy 1"]),
        ("0,1\n1,2\n", &["0 1 1", "1 2 1"]),
        ("0 1 2\n1 2 0.5\n", &["0 1 2", "1 2 0.5"]),
        (",0,1,2\n0,7,8,0.5\n1,8,9,2.0\n", &["7 8 0.5", "8 9 2"]),
        ("author\tcoauthor\n1\t2\n2\t3\n", &["1 2 1", "2 3 1"]),
        (
            "protein1 protein2\nP.A P.B\nP.B P.C\n",
            &["P.A P.B 1", "P.B P.C 1"],
        ),
        (
            "protein1 protein2 fusion combined_score\nP.A P.B 0 490\n",
            &["P.A P.B 490"],
        ),
        ("from to weight\n1 a b 3\n2 b c 2\n", &["a b 3", "b c 2"]),
        (
            "user1,user2\nuser3,user4\n",
            &["user1 user2 1", "user3 user4 1"],
        ),
        (
            "\"who\" \"whom\"\n\"7\" \"a\" \"b\"\n\"3\" \"b\" \"c\"\n",
            &["a b 1", "b c 1"],
        ),
        (
            "\"from\" \"to\" \"weight\"\n\"1\" \"a\" \"b\" NA\n\"2\" \"b\" \"c\" 2\n",
            &["a b 1", "b c 2"],
        ),
    ];
    for (content, expected) in cases {
        assert_eq!(edges(&read("a.csv", content)), expected, "{content}");
    }
    let chain: String = (0..300)
        .map(|node| format!("n{node},n{}\n", node + 1))
        .collect();
    assert_eq!(read("a.csv", format!("ann,bo\n{chain}bo,n0\n")).len(), 303);
    let headed = ReadOptions {
        header: Some(true),
        ..ReadOptions::default()
    };
    assert_eq!(
        edges(&open("a.csv", "0,1\n0,1\n1,2\n", headed).unwrap().0),
        ["0 1 1", "1 2 1"]
    );
}

#[test]
fn ids_that_went_through_floats_are_the_same_nodes() {
    let names = |content: &str| read("a.edges", content).names.unwrap().to_vec();
    assert_eq!(
        names("source,target\n1,2.0\n2,3.0\n3,1.0\n"),
        ["1", "2", "3"]
    );
    assert_eq!(
        names("1.000000000000000000e+00 1e+05\n100000 123456789012.0\n"),
        ["1", "100000", "123456789012"]
    );
    assert_eq!(names("007 7.0\n7 2.0\n"), ["2", "7", "007"]);
    assert_eq!(names("1.0 2.0\n1.5 2.0\n"), ["1.0", "2.0", "1.5"]);
    assert_eq!(remedy("a.csv", "1,2.0\n2,3.0\n"), Remedy::Kind);
}

#[test]
fn a_row_with_one_end_is_a_node() {
    let graph = read("a.csv", "Source,Target\nAnn,Bo\nCy,\n,Di\n");
    assert_eq!(
        (graph.len(), edges(&graph)),
        (4, vec!["Ann Bo 1".to_owned()])
    );
    assert_eq!(
        read("a.txt", "from to\n1 2\n3 NA\n4 NA\n").names.unwrap()[..],
        ["1", "2", "3", "4"]
    );
    assert_refused(
        "a.csv",
        "source,target,weight\na,b,1\nTotal,,7\n",
        "has no target",
    );
    assert_refused(
        "a.csv",
        "source,target\na,b\nc",
        "line 3: this row has 1 field",
    );
}

#[test]
fn no_other_column_is_taken_for_a_missing_end() {
    for (content, missing) in [
        ("Source,Type,Weight\na,Directed,1\nb,Directed,2\n", "target"),
        ("Source,Type,Label\na,Directed,x\nb,Mutual,y\n", "target"),
        ("Target,Type,Id\n1,Undirected,0\n2,Undirected,1\n", "source"),
        ("Who,Type,Weight\na,Directed,1\nb,Directed,2\n", "target"),
        ("from_id,weight\n1,3\n2,4\n", "to,"),
        ("Id,Target\n0,ann\n1,bo\n", "source"),
    ] {
        assert_refused("a.csv", content, &format!("no column called {missing}"));
    }
    assert_refused(
        "a.edgelist",
        "src weight\na 3\nb 4\n",
        "no column called dst",
    );
    let short_row = "Source,Target,Type\na,b,Directed\nb,Directed\n";
    assert_refused("a.csv", short_row, "line 3: this row lacks one of its ends");
    for header in ["id,parent", "drug,target", "source,sink", "person,type"] {
        let graph = read("a.csv", format!("{header}\n1,2\n2,3\n3,4\n"));
        assert_eq!(edges(&graph), ["1 2 1", "2 3 1", "3 4 1"], "{header}");
    }
}

#[test]
fn uneven_rows_make_no_false_edges() {
    for content in [
        "New York Oslo\nOslo Lima\nLima San Jose\n",
        "1 2 3 4\n2 3\n3 4 5\n",
        "a,b,c\nb,c\nc,d,a\n",
    ] {
        assert!(matches!(
            remedy("a.edgelist", content),
            Remedy::Ends | Remedy::QuotesOrEnds
        ));
    }
    assert_refused(
        "a.edgelist",
        "New York Oslo\n".repeat(300) + "Oslo Lima\n",
        "line 301",
    );
    let columns = vec![Role::Source, Role::Target];
    let settled = open(
        "a.edgelist",
        "a b new\nb c\n",
        ReadOptions {
            columns,
            ..ReadOptions::default()
        },
    );
    assert_eq!(edges(&settled.unwrap().0), ["a b 1", "b c 1"]);
}

#[test]
fn times_are_no_weights() {
    for content in [
        "1 2 1082040961\n2 3 1082155839\n",
        "user,friend,year\n1,2,2004\n2,3,2005\n",
    ] {
        let graph = read("a.txt", content);
        assert_eq!(edges(&graph), ["1 2 1", "2 3 1"]);
        assert_eq!(graph.table("edge").unwrap().columns.len(), 3);
    }
}

#[test]
fn konect_says_what_its_graph_is() {
    let both_ways = "1 2\n2 1\n2 3\n";
    assert_eq!(
        edges(&read("out.web", format!("% asym unweighted\n{both_ways}"))),
        ["1 2 1", "2 1 1", "2 3 1"]
    );
    assert_eq!(
        edges(&read("out.web", format!("% sym unweighted\n{both_ways}"))),
        ["1 2 1", "2 3 1"]
    );
    let content = "% bip posweighted\n% 3 2 2\n1 1 0.5\n1 2\t2\t1082040961\n2 1\t3\t1082040962\n";
    let graph = read("out.ratings", content);
    assert_eq!(
        edges(&graph),
        ["column1 row1 0.5", "column1 row2 3", "column2 row1 2"]
    );
    assert_eq!(column(&graph, "bipartite"), Values::U8(vec![0, 0, 1, 1]));
    assert_eq!(
        graph.table("edge").unwrap().columns.last().unwrap().name,
        "timestamp"
    );
    super::mutation::survives("a.edges", content.as_bytes());
}

#[test]
fn a_matrix_with_names_reads_by_itself() {
    let saved = [
        ";Ann;Bo;Cy\nAnn;0;1;0\nBo;1;0;2,5\nCy;0;2,5;0\n",
        "name,Ann,Bo,Cy\nAnn,,1,\nBo,1,,2.5\nCy,,2.5,\n",
        ",Ann,Bo,Cy\nCy,0,2.5,0\nAnn,0,1,0\nBo,1,0,2.5\n",
        "\"Ann\" \"Bo\" \"Cy\"\n\"Ann\" 0 1 0\n\"Bo\" 1 0 2.5\n\"Cy\" 0 2.5 0\n",
    ];
    for content in saved {
        assert_eq!(
            edges(&read("a.csv", content)),
            ["Ann Bo 1", "Bo Cy 2.5"],
            "{content}"
        );
    }
    assert_eq!(
        edges(&read("a.csv", ",0,1,2\n0,0,1,0\n1,0,0,1\n2,0,0,0\n")),
        ["0 1 1", "1 2 1"]
    );
    assert_eq!(
        read("a.csv", ",0,1,2\n0,0.5,1,0\n1,0,7.5,1\n2,0,0,3\n").kind(),
        Kind::Cloud
    );
    assert_eq!(
        super::read_as(Kind::Features, "a.csv", saved[0])
            .features
            .unwrap()
            .dim(),
        3
    );
    super::mutation::survives("a.csv", saved[0].as_bytes());
}

#[test]
fn a_bare_matrix_needs_its_format() {
    let matrix = || ReadOptions {
        format: Format::named("adjacency-matrix").ok(),
        ..ReadOptions::default()
    };
    let bare = "0,1,0,0\n0,0,1,0\n0,1,0,0\n0,0,0,0\n";
    for content in [bare.to_owned(), format!("0,1,2,3\n{bare}")] {
        assert_eq!(remedy("a.csv", &content), Remedy::Matrix);
        let graph = open("a.csv", content, matrix()).unwrap().0;
        assert_eq!(edges(&graph), ["0 1 1", "1 2 1", "2 1 1"]);
        assert!(graph.len() == 4 && graph.graph.unwrap().weights().is_none());
    }
    assert!(
        open("a.csv", &bare[8..16], matrix())
            .unwrap_err()
            .contains("1 row of 4 numbers")
    );
    assert_eq!(edges(&read("a.csv", "1,2,5\n2,3,1\n3,1,2\n")).len(), 3);
}

#[test]
fn line_breaks_in_quotes_survive_any_block_boundary() {
    let name = |row: usize| format!("{row}{}", "\nx,y".repeat(40));
    let rows: String = (0..20_000)
        .map(|row| format!("\"{}\",{row}\n", name(row)))
        .collect();
    let dataset = read("a.csv", format!("source,target\n{rows}"));
    let graph = dataset.graph.as_ref().unwrap();
    assert_eq!(graph.edge_count(), 20_000);
    assert!(
        (0..20_000)
            .all(|row| dataset.name_of(graph.neighbours(row)[0] as usize) == name(row as usize))
    );
}

#[test]
fn faults_name_their_line_and_cause() {
    assert_refused(
        "a.edgelist",
        "a b 1\r\n\r\nb c heavy\r\n",
        "line 3: the weight \"heavy\" is not a number",
    );
    assert_refused(
        "a.edgelist",
        "a b\nb c\nd\n",
        "line 3: an edge needs two nodes",
    );
    assert_refused(
        "a.csv",
        "source,target\na,b\nDoe, J.,c\n",
        "line 3: this row has 3 fields",
    );
    assert_refused(
        "a.csv",
        "source,target\na,b\n\"b,c\nc,d\n",
        "line 3: a quote opens",
    );
    assert_refused(
        "a.csv",
        "source;target;weight\na;b;1,234\n",
        "line 2: the weight \"1,234\" could be",
    );
    assert_refused(
        "a.csv",
        b"source,target\nZo\xeb,b\n",
        "line 2: this is not UTF-8",
    );
    assert_refused("a.csv", "source,target\n", "no edges");
}

#[test]
fn rows_that_only_look_like_edges_or_titles_are_in_doubt() {
    for (list, expected) in [
        ("BRCA1 BRCA2\nTP53 MDM2\nMDM2 ATM\n", Remedy::Header),
        (
            "Ann Lee E1 {}\nAnn Lee E2 {}\nBo Kim E1 {}\n",
            Remedy::QuotesOrEnds,
        ),
        ("0 0 1 2 3\n1 2 2 3 4\n", Remedy::Ends),
    ] {
        assert_eq!(remedy("a.edgelist", list), expected, "{list}");
    }
    let titled = read("a.edgelist", "gene1 gene2\nTP53 MDM2\nMDM2 ATM\n");
    assert_eq!(edges(&titled), ["ATM MDM2 1", "MDM2 TP53 1"]);
}

#[test]
fn plain_numbers_read_as_they_do_in_rows_that_need_the_full_reader() {
    let names = [
        "0",
        "7",
        "10",
        "007",
        "999",
        "12345",
        "7654321",
        "99999999",
        "100000000",
        "1x",
    ];
    let weights = ["0.5", "2", "1e-3", "+4", "1234.5"];
    for (separator, ending) in [(" ", "\n"), ("\t", "\r\n"), (",", "\n"), (";", "\r")] {
        for width in [2, 3] {
            let text = |indent: &str| {
                let row = |place: usize| {
                    let fields = [names[place % 10], names[place / 10], weights[place % 5]];
                    format!("{indent}{}{ending}", fields[..width].join(separator))
                };
                (0..100).map(row).collect::<String>()
            };
            let [plain, indented] = ["", " "].map(|indent| read("a.edgelist", text(indent)));
            assert_eq!((plain.len(), &plain), (10, &indented));
        }
    }
}

#[test]
fn only_weights_that_add_up_are_kept_as_listed() {
    let rows = |content: &str, edition| {
        let options = ReadOptions {
            edition,
            ..ReadOptions::default()
        };
        let (graph, _) = open("a.edgelist", content, options).unwrap();
        graph.table("edge").map(|table| table.len)
    };
    assert_eq!(rows("a b 1\na b 2\n", Edition::default()), Some(2));
    assert_eq!(rows("a b 1\na b 2\n", Edition::Second), None);
    assert_eq!(rows("a b 2\nb a 2\n", Edition::default()), None);
    assert_eq!(rows("a b\na b\n", Edition::default()), None);
}
