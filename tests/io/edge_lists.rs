use nearwalk::io::ReadOptions;

use super::{assert_refused, edges, open, read};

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
            assert_eq!(edges(&read(name, content)), ["a b 0.5", "a d 4", "b c 2", "c d 3"], "{shown}");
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
    let quoted = names("a.csv", "source,target\n\"Du Bois, W.\",\"a \"\"b\"\"\nc\"\n#rust,New York\n# a remark\n");
    assert_eq!(quoted, ["Du Bois, W.", "a \"b\"\nc", "#rust", "New York"]);
    assert_eq!(names("a.edgelist", "source a\nsource target\na target\n"), ["source", "a", "target"]);
}

#[test]
fn grouped_thousands_are_read_where_they_are_certain() {
    for weight in ["1,250,000", "1,250,000.0", "1.250.000,0", "1\u{a0}250\u{a0}000", "1'250'000.00"] {
        assert_eq!(edges(&read("a.csv", format!("from;to;weight\na;b;{weight}\n"))), ["a b 1250000"]);
    }
    assert_refused("a.csv", "from;to;weight\na;b;1.2.2024\n", "not a number");
    assert_refused("a.csv", "from;to;weight\na;b;0,5\nb;c;1.250\n", "line 3: the weight \"1.250\" could be");
}

#[test]
fn a_word_among_numbered_nodes_is_pointed_out() {
    assert!(notes("a.csv", "from,to\n1,2\n2,3\n3,n/a\n").contains("numbered, apart from \"n/a\""));
}

#[test]
fn merges_are_counted() {
    let content = "a b 1\na b 2\nb a 2.5\nc c\n";
    assert_eq!(edges(&read("a.edgelist", content)), ["a b 5.5", "c c 1"]);
    for note in ["Merged 1 repeated edge", "Merged 1 pair", "weight 1 to 1 edge"] {
        assert!(notes("a.edgelist", content).contains(note), "{note}");
    }
    let directed = open("a.edgelist", content, ReadOptions { directed: Some(true), ..ReadOptions::default() });
    assert_eq!(edges(&directed.unwrap().0), ["a b 3", "b a 2.5", "c c 1"]);
}

#[test]
fn a_type_column_gives_the_direction() {
    let content = "Source,Target,Type,Id,Weight\nb,a,Directed,0,2\nb,c,Undirected,1,3\n";
    assert_eq!(edges(&read("a.csv", content)), ["b a 2", "b c 3", "c b 3"]);
    assert_eq!(read("a.csv", content).table("edge").unwrap().columns.last().unwrap().name, "Id");
    let undirected = open("a.csv", content, ReadOptions { directed: Some(false), ..ReadOptions::default() });
    assert_eq!(edges(&undirected.unwrap().0), ["a b 2", "b c 3"]);
}

#[test]
fn the_header_option_settles_a_doubtful_first_row() {
    let with =
        |header, content| edges(&open("a.csv", content, ReadOptions { header, ..ReadOptions::default() }).unwrap().0);
    assert_eq!(with(Some(true), "who,whom\na,b\n"), ["a b 1"]);
    assert_eq!(with(Some(false), "from,to\na,b\n"), ["a b 1", "from to 1"]);
    assert!(notes("a.csv", "who,whom\na,b\n").contains("--header"));
}

#[test]
fn line_breaks_in_quotes_survive_any_block_boundary() {
    let name = |row: usize| format!("{row}{}", "\nx,y".repeat(40));
    let rows: String = (0..20_000).map(|row| format!("\"{}\",{row}\n", name(row))).collect();
    let dataset = read("a.csv", format!("source,target\n{rows}"));
    let graph = dataset.graph.as_ref().unwrap();
    assert_eq!(graph.edge_count(), 20_000);
    assert!((0..20_000).all(|row| dataset.name_of(graph.neighbours(row)[0] as usize) == name(row as usize)));
}

#[test]
fn faults_name_their_line_and_cause() {
    assert_refused("a.edgelist", "a b 1\r\n\r\nb c heavy\r\n", "line 3: the weight \"heavy\" is not a number");
    assert_refused("a.edgelist", "a b\nb c\nd\n", "line 3: an edge needs two nodes");
    assert_refused("a.csv", "source,target\na,b\nDoe, J.,c\n", "line 3: this row has 3 fields");
    assert_refused("a.csv", "source,target\na,b\n\"b,c\nc,d\n", "line 3: a quote opens");
    assert_refused("a.csv", "source;target;weight\na;b;1,234\n", "line 2: the weight \"1,234\" could be");
    assert_refused("a.csv", b"source,target\nZo\xeb,b\n", "line 2: this is not UTF-8");
    assert_refused("a.csv", "source,target\n", "no edges");
}
