//! The limit on a draft in the chat. That on a long text is in `line.rs`.

use super::{assert_stated, is_short, project};
use crate::line::phone::Phone;
use crate::pictures::photo;

#[test]
fn a_draft_takes_so_many_pictures() {
    assert_stated("line", "up to 20 pictures");
    if is_short() {
        return;
    }
    let phone = Phone::bound(project(""), &[]);
    let send = |width| phone.send(phone.media("image", &photo(width, 10)));
    (1..20).for_each(|width| drop(send(width)));
    send(20).has(&["20 pictures"]);
    send(21).has(&["The limit is 20 pictures.", "Now say or write what you want."]);
}
