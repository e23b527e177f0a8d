//! Graph formats other than edge lists.

use nearwalk::data::{Dataset, Kind, Remedy, Values};
use nearwalk::io::ReadOptions;

use crate::io::{assert_refused, edges, open, read, remedy};

const GRAPHML: &str = r##"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="a" for="node" attr.name="age" attr.type="int"><default>9</default></key>
<key id="x" for="node" attr.name="x" attr.type="float"/><key id="y" for="node" attr.name="y" attr.type="float"/>
<key id="w" for="edge" attr.name="Weight" attr.type="double"><default>3</default></key>
<key id="k" for="edge" attr.name="kind" attr.type="string"/>
<graph edgedefault="undirected"><edge source="007" target="A&amp;B"><data key="k">x &lt; <![CDATA[<y>]]></data></edge>
<node id="7"><data key="a">41</data><data key="x">0.1234567891</data><data key="y">1</data></node>
<node id="007"><data key="x">2</data><data key="y">3</data></node>
<node id="A&amp;B"><data key="x">4</data><data key="y">5</data></node>
<edge source="7" target="007" directed="true"><data key="w">0.5</data></edge></graph></graphml>"##;

const GEXF: &str = r##"<gexf xmlns="http://www.gexf.net/1.3" xmlns:viz="v"><graph defaultedgetype="directed">
<attributes class="node"><attribute id="0" title="x" type="long"><default>5</default></attribute></attributes><nodes>
<node id="0" label="Ann"><attvalues><attvalue for="0" value="8"/></attvalues>
<viz:color r="255" g="0" b="9"/><viz:position x="1" y="2" z="0"/></node>
<node id="1" label="Bo"><viz:color hex="#00ff10"/><viz:position x="3" y="4" z="0"/></node></nodes>
<edges><edge source="0" target="1" weight="2.5" label="aunt"/><edge source="1" target="0"/></edges></graph></gexf>"##;

const GML: &str = r##"Creator "a [tool]" # note
graph [ node [ id 5 label "A&M" value 7 code "01" graphics [ x 1.5 y 2 fill "#FF0000" ] ]
node[id 6 label "Zo&#235;" value 8 code "2" graphics[x 3 y 4 fill "#0000FF"]]
edge [ source 6 target 5 value 2.5 since 1999 ] directed 1 ]"##;

const PAJEK: &str = "% note\r\n*Network n\r\n*vertices 4\r\n1 \"A b\" 0.1 0.2 0.5 box ic Red\r\n2 c 0.3 0.4 0.5\r\n\
    3 d 0.5 0.6 0.5\r\n4 e 0.7 0.8 0.5\r\n*Arcs :1 \"r\"\r\n1 2 2.5 l \"x y\"\r\n*Edgeslist\r\n2 3\r\n*Partition p\r\n1\r\n";

const MATRIX: &str =
    "%%MatrixMarket matrix coordinate real general\n% note\n4 4 2\n1 2 -.5\n3 3 1e1\n";
const ADJACENCY: &str = "# note\n7 007 NA # more\n007: 7\n\"a b\"\n";
const PROJECT: &str = "A \"web\n*Partition kinds\n*Vertices 2\n4\n5\n*Network web\n*Vertices 2\n1 a\n2 b\n*Arcs\n1 2\n\
    *Vector Body mass\n*Vertices 2\n0.5\n1.5\n";
const SIF: &str = "a pp b c\nlone\nb  pd c\n";

fn with_notes(name: &str, content: impl AsRef<[u8]>) -> (Dataset, String) {
    open(name, content, ReadOptions::default()).unwrap()
}

pub fn values<'a>(dataset: &'a Dataset, name: &str) -> &'a Values {
    &dataset.attribute(name).unwrap().values
}

pub fn edge_values(dataset: &Dataset, name: &str) -> Vec<String> {
    let table = dataset.table("edge").unwrap();
    let column = table
        .columns
        .iter()
        .find(|column| column.name == name)
        .unwrap();
    (0..table.len).map(|row| column.values.text(row)).collect()
}

fn names(dataset: &Dataset) -> &[String] {
    dataset.names.as_ref().unwrap()
}

#[test]
fn graphml_keeps_types_defaults_positions_and_mixed_directions() {
    let (graph, notes) = with_notes("a.GraphML", GRAPHML);
    assert_eq!(names(&graph), ["007", "A&B", "7"]);
    assert_eq!(edges(&graph), ["007 A&B 3", "7 007 0.5", "A&B 007 3"]);
    assert_eq!(values(&graph, "age"), &Values::I32(vec![9, 9, 41]));
    assert_eq!(
        graph.positions.as_ref().unwrap().position(2),
        [0.1234567891, 1.0, 0.0]
    );
    assert_eq!(edge_values(&graph, "kind"), ["x < <y>", "", "x < <y>"]);
    assert_eq!(graph.kind(), Kind::Graph);
    assert!(notes.contains("1 undirected edge both ways"), "{notes}");
}

#[test]
fn graphml_from_yed_gives_labels_and_positions_in_its_declared_encoding() {
    let node = |id: u8, label: &[u8]| {
        let start = format!(
            "<node id='n{id}'><data key='g'><y:ShapeNode><y:Geometry x='{id}' y='2'/><y:NodeLabel>"
        );
        [
            start.as_bytes(),
            label,
            b"<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>",
        ]
        .concat()
    };
    let start =
        b"<?xml version='1.0' encoding='ISO-8859-1'?><graphml><key id='g' for='node'/><graph>";
    let graph = read(
        "a.graphml",
        [
            &start[..],
            &node(0, b"Zo\xeb"),
            &node(1, b"Al"),
            b"</graph></graphml>",
        ]
        .concat(),
    );
    assert_eq!(names(&graph), ["Zoë", "Al"]);
    assert_eq!(graph.positions.unwrap().position(1), [1.0, 2.0, 0.0]);
}

#[test]
fn gexf_keeps_labels_colours_and_a_flat_drawing() {
    let (graph, notes) = with_notes("a.gexf", GEXF);
    assert_eq!(edges(&graph), ["Ann Bo 2.5", "Bo Ann 1"]);
    assert_eq!(
        [0, 1].map(|row| graph.colours().unwrap().get(row)),
        [[255, 0, 9], [0, 255, 16]]
    );
    let positions = graph.positions.as_ref().unwrap();
    assert_eq!(
        (positions.dim(), positions.position(1)),
        (2, [3.0, 4.0, 0.0])
    );
    assert_eq!(values(&graph, "x_4"), &Values::I64(vec![8, 5]));
    assert_eq!(edge_values(&graph, "label"), ["aunt", ""]);
    assert!(notes.contains("Gave weight 1 to 1 edge"), "{notes}");

    let (twins, notes) = with_notes("a.gexf", GEXF.replace("Bo", "Ann"));
    assert_eq!(names(&twins), ["0", "1"]);
    assert!(notes.contains("by their ids"), "{notes}");
}

#[test]
fn gml_types_values_by_their_quotes() {
    let graph = read("a.gml", GML);
    assert_eq!(edges(&graph), ["Zoë A&M 2.5"]);
    assert_eq!(values(&graph, "value"), &Values::I32(vec![7, 8]));
    assert_eq!(
        [values(&graph, "code").text(0), values(&graph, "id").text(1)],
        ["01", "6"]
    );
    assert_eq!(graph.colours().unwrap().get(1), [0, 0, 255]);
    assert_eq!(
        graph.positions.as_ref().unwrap().position(0),
        [1.5, 2.0, 0.0]
    );
    assert_eq!(edge_values(&graph, "since"), ["1999"]);
}

#[test]
fn pajek_reads_pairs_lists_and_matrices() {
    let (graph, notes) = with_notes("a.net", PAJEK);
    assert_eq!(names(&graph), ["A b", "c", "d", "e"]);
    assert_eq!(edges(&graph), ["A b c 2.5", "c d 1", "d c 1"]);
    assert_eq!(
        [
            values(&graph, "ic").text(0),
            values(&graph, "shape").text(0)
        ],
        ["Red", "box"]
    );
    assert_eq!(graph.positions.unwrap().position(3), [0.7, 0.8, 0.0]);
    assert!(notes.contains("without a value for each vertex"), "{notes}");
    assert_eq!(
        edges(&read("a.net", "*Vertices 2\n*Matrix\n0 2\n3 0\n")),
        ["1 2 2", "2 1 3"]
    );
    assert_eq!(
        edges(&read("a.net", "*Vertices 3 1\n*Matrix\n4 5\n")),
        ["1 2 4", "1 3 5"]
    );
}

#[test]
fn matrix_market_follows_its_banner() {
    let graph = read("a.mtx", MATRIX);
    assert_eq!(
        (graph.len(), edges(&graph)),
        (4, vec!["1 2 -0.5".to_owned(), "3 3 10".to_owned()])
    );
    let matrix = |rest: &str| edges(&read("a.mtx", format!("%%MatrixMarket matrix {rest}")));
    assert_eq!(
        matrix("coordinate pattern symmetric\n2 2 1\n2 1"),
        ["1 2 1"]
    );
    assert_eq!(
        matrix("coordinate real skew-symmetric\n2 2 1\n2 1 3"),
        ["1 2 -3", "2 1 3"]
    );
    assert_eq!(
        matrix("coordinate integer general\n1 2 1\n1 2 3"),
        ["column2 row1 3"]
    );
    assert_eq!(
        matrix("array real general\n2 2\n0\n5\n6\n0"),
        ["1 2 6", "2 1 5"]
    );
    assert_eq!(
        matrix("array real symmetric\n2 2\n0\n5\n6"),
        ["1 2 5", "2 2 6"]
    );
}

#[test]
fn an_adjacency_list_keeps_lone_nodes() {
    let graph = read("a.adjlist", ADJACENCY);
    assert_eq!(names(&graph), ["7", "007", "NA", "a b"]);
    assert_eq!(edges(&graph), ["007 7 1", "7 NA 1"]);
    assert_eq!(
        edges(&read("a.adjlist", "a,b,c\nb, c\n")),
        ["a b 1", "a c 1", "b c 1"]
    );
}

#[test]
fn edge_tables_keep_their_other_columns() {
    let graph = read("a.csv", "from,to,year,code\na,b,1999,007\nb,c,,8\n");
    assert_eq!(
        [edge_values(&graph, "year"), edge_values(&graph, "code")],
        [["1999", "NaN"], ["007", "8"]]
    );
    assert_eq!(
        edge_values(&read("a.csv", "from;to;km\na;b;1,5\nb;c;2\n"), "km"),
        ["1.5", "2"]
    );
    let graph = read(
        "a.edgelist",
        "a b {'via': 'x, y', 'weight': 2, 'at': (1, 2)}\n",
    );
    assert_eq!(
        [
            edge_values(&graph, "via"),
            edge_values(&graph, "at"),
            edges(&graph)
        ],
        [["x, y"], ["(1, 2)"], ["a b 2"]]
    );
}

#[test]
fn faults_and_limits_are_named() {
    assert_refused(
        "a.mtx",
        "4000000000 4000000000 1\n1 1\n",
        "line 1: 4000000000 nodes are more than the limit",
    );
    assert_refused("a.net", "*Vertices 2000000000\n", "more than the limit");
    assert_refused("a.mtx", "2 2 2\n1 2\n", "ends after 1 of 2 entries");
    assert_refused(
        "a.mtx",
        "2 2 1\n0 1\n",
        "line 2: \"0\" is not a whole number from 1 to 2",
    );
    assert_refused("a.net", "*Vertices 2\n*Matrix\n0 1\n", "matrix");
    assert_refused("a.gml", "a [ ".repeat(300), "nested deeper");
    assert_refused("a.gml", &GML[..GML.len() - 1], "ends inside");
    assert_refused(
        "a.gml",
        GML.replace("id 6", "id 5"),
        "line 3: two nodes have the id",
    );
    assert_refused(
        "a.gexf",
        format!("<gexf>{}", "<a>".repeat(300)),
        "nested deeper",
    );
    assert_refused("a.gexf", GRAPHML, "not gexf");
    assert_refused(
        "a.graphml",
        GRAPHML.replace("</graphml>", ""),
        "ends inside",
    );
    assert_refused(
        "a.graphml",
        "<!DOCTYPE g [<!ENTITY e 'x'>]><graphml>&e;</graphml>",
        "not valid XML",
    );
    let rare: String = (0..8000)
        .map(|node| format!("node [ id {node} key{node} 1 ]"))
        .collect();
    assert_refused("a.gml", format!("graph [ {rare} ]"), "limit of 1 GiB");
}

#[test]
fn damaged_graphs_are_read_or_refused() {
    let files = [
        ("graphml", GRAPHML),
        ("gexf", GEXF),
        ("gml", GML),
        ("net", PAJEK),
        ("mtx", MATRIX),
        ("adj", ADJACENCY),
        ("paj", PROJECT),
        ("sif", SIF),
    ];
    for (extension, content) in files {
        crate::io::mutation::survives(&format!("a.{extension}"), content.as_bytes());
    }
}

#[test]
fn a_pajek_project_has_its_parts_in_any_order() {
    for content in [PROJECT.to_owned(), PROJECT.replace("*Network web\n", "")] {
        let graph = read("a.paj", content);
        assert_eq!(edges(&graph), ["a b 1"]);
        assert_eq!(
            [
                values(&graph, "kinds").text(1),
                values(&graph, "Body mass").text(1)
            ],
            ["5", "1.5"]
        );
    }
    assert_eq!(remedy("a.net", "1 2\n2 3\n"), Remedy::Format);
}

#[test]
fn a_matrix_without_a_banner_declares_no_direction() {
    assert!(
        !read("a.mtx", "3 3 2\n2 1\n3 2\n")
            .graph
            .unwrap()
            .is_directed()
    );
}

#[test]
fn a_symmetric_matrix_has_both_triangles_when_read_as_directed() {
    let content = "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n";
    let (graph, _) = open(
        "a.mtx",
        content,
        ReadOptions {
            directed: Some(true),
            ..ReadOptions::default()
        },
    )
    .unwrap();
    assert_eq!(edges(&graph), ["1 2 3", "2 1 3"]);
}

#[test]
fn sif_splits_at_tabs_if_it_has_any() {
    let graph = read("a.sif", SIF);
    assert_eq!(names(&graph), ["a", "b", "c", "lone"]);
    assert_eq!(
        [edges(&graph), edge_values(&graph, "interaction")],
        [["a b 1", "a c 1", "b c 1"], ["pp", "pp", "pd"]]
    );
    assert_eq!(
        names(&read(
            "a.sif",
            "source\tinteraction\ttarget\nNew York\tflies to\tOslo\n"
        )),
        ["New York", "Oslo"]
    );
    assert_refused("a.sif", "a b\n", "line 1");
}

#[test]
fn strings_that_are_plain_numbers_are_numbers() {
    let retyped = |a: &str, b: &str| {
        let node =
            |id: &str, value: &str| format!("<node id='{id}'><data key='k'>{value}</data></node>");
        let start = "<graphml><key id='k' for='node' attr.type='string'/><graph>";
        values(
            &read(
                "a.graphml",
                format!("{start}{}{}</graph></graphml>", node("a", a), node("b", b)),
            ),
            "k",
        )
        .clone()
    };
    assert_eq!(retyped("-0.5", "1e-05"), Values::F64(vec![-0.5, 1e-5]));
    assert_eq!(retyped("0", "12"), Values::I32(vec![0, 12]));
    for code in ["007", "+44", "12E3", "inf", "1.2.3"] {
        assert_eq!(
            retyped("7", code),
            Values::Text(vec!["7".to_owned(), code.to_owned()])
        );
    }
    let strings = GRAPHML
        .replace("\"float\"", "\"string\"")
        .replace("\"double\"", "\"string\"");
    let (graph, typed) = (read("a.graphml", strings), read("a.graphml", GRAPHML));
    assert_eq!(
        (graph.positions, graph.graph),
        (typed.positions, typed.graph)
    );
}

#[test]
fn gexf_weights_may_be_an_attribute() {
    let declared = "<attribute id='0' title='Weight' type='float'><default>7</default></attribute>";
    let value = "<attvalues><attvalue for='0' value='2.5'/></attvalues>";
    let listed = format!(
        "<edge source='a' target='b'>{value}</edge><edge source='b' target='c'/>\
         <edge source='c' target='d' weight='3'>{value}</edge>"
    );
    let graph = read(
        "a.gexf",
        format!(
            "<gexf><graph><attributes class='edge'>{declared}</attributes>{listed}</graph></gexf>"
        ),
    );
    assert_eq!(edges(&graph), ["a b 2.5", "b c 7", "c d 3"]);
    assert_eq!(edge_values(&graph, "weight_attribute")[2], "2.5");
}

#[test]
fn parallel_edges_add_up_unless_every_edge_is_listed_both_ways() {
    let merged = |content: &str| edges(&read("a.edgelist", content));
    for content in [
        "a b 2\na b 3\nb c 1\n",
        "a b 2\nb a 3\nb c 1\n",
        "b a 2.5\na b 2.5\nc b 1\n",
    ] {
        assert_eq!(merged(content), ["a b 5", "b c 1"]);
    }
    assert_eq!(
        merged("a b 2\nb c 1\nb a 2\nc c 4\nc b 0.99999999\n"),
        ["a b 2", "b c 1", "c c 4"]
    );
    let (first, _) = open("a.edgelist", "a b 2\nb a 3\n", super::in_first_edition()).unwrap();
    assert_eq!(edges(&first), ["a b 3"]);
}
