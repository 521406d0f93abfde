//! Large repositories and `node_modules`, made quickly.

use std::fmt::Write;
use std::fs;

use crate::harness::{Desk, Ran};

/// One commit of source files of about 1.5 KB, 20 to a folder, which is checked out.
pub fn repository(files: usize) -> Desk {
    let desk = Desk::empty();
    let mut stream =
        "commit refs/heads/main\ncommitter Owner <owner@example.invalid> 0 +0000\ndata 5\nStart\n".to_owned();
    for file in 0..files {
        let text = format!("export const value{file} = compute(\"a line of ordinary length\", {file});\n")
            .repeat(22);
        let path = format!("packages/p{}/src/m{}/file{file}.ts", file / 1000, file / 20);
        write!(stream, "M 100644 inline {path}\ndata {}\n{text}\n", text.len()).unwrap();
    }
    let input = desk.scripts().join("stream");
    fs::write(&input, stream).unwrap();
    Ran::of(desk.command("git").args(["fast-import", "--quiet"]).stdin(fs::File::open(input).unwrap())).ok();
    desk.git(&["reset", "-q", "--hard"]);
    desk.configure("");
    desk.commit(&[("check.sh", "test ! -e broken\n")], "Check");
    desk
}

/// A small project whose setup makes one package for each megabyte: 100 files in 10 folders, most of them small.
pub fn modules(megabytes: usize) -> Desk {
    let desk = Desk::empty();
    let package = desk.scripts().join("package");
    for file in 0..100 {
        let folder = package.join(format!("lib{}", file / 10));
        let size = match file {
            0..2 => 250_000,
            2..18 => 21_000,
            _ => 2_000,
        };
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{file}.js")), "x".repeat(size)).unwrap();
    }
    let setup = format!(
        "mkdir node_modules && seq {megabytes} | xargs -I% cp -R {} node_modules/p%",
        package.display()
    );
    desk.configure(&format!("[workspace]\nsetup = '{setup}'\ncache = ['**/node_modules']\n"));
    let check = format!("test -s node_modules/p{megabytes}/lib9/99.js\n");
    desk.commit(&[("check.sh", &check), (".gitignore", "node_modules\n")], "Start");
    desk
}
