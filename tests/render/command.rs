//! `nearwalk render`.

#[test]
fn the_render_command_writes_a_png_or_names_the_fault() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ring.edgelist"), "a b\nb c\nc a\n").unwrap();
    let run = |line: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nearwalk"));
        let output = command
            .args(["render", "ring.edgelist"])
            .args(line.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        (
            output.status.code(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    for (line, code, message) in [
        ("--select 3 -o ring.png", 1, "numbered from 0 to 2"),
        ("--colour-by age -o ring.png", 1, "It has height, degree"),
        ("--size 0x5 -o ring.png", 2, "such as 1920x1080"),
        ("--clip 1,2,3 -o ring.png", 2, "give 6 numbers"),
        (
            "--clip 1e9,0,0,2e9,1,1 -o ring.png",
            2,
            "lies outside all of the files",
        ),
        (
            "--map categories --filter -1,2 -o ring.png",
            1,
            "need numeric values",
        ),
        ("-o ring.jpg", 1, "must end in .png"),
    ] {
        let (exit, said) = run(line);
        assert!(
            exit == Some(code) && said.contains(message),
            "{line}: {exit:?} {said}"
        );
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }

    let (exit, said) = run(
        "--select 1 --size 130x90 --view isometric --orthographic --background light -o ring.png",
    );
    assert!(
        exit == Some(0) && said.contains("Drew 3 points and 3 edges"),
        "{said}"
    );
    let file = std::io::Cursor::new(std::fs::read(folder.path().join("ring.png")).unwrap());
    let mut rgba = vec![0; 130 * 90 * 4];
    let header = png::Decoder::new(file)
        .read_info()
        .unwrap()
        .next_frame(&mut rgba)
        .unwrap();
    assert_eq!((header.width, header.height), (130, 90));
    let deep_amber = [194, 135, 0];
    assert!(rgba.chunks(4).any(|pixel| pixel[..3] == deep_amber) && rgba[..3] == [255; 3]);
}
