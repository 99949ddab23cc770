use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use tensormark::link::{fragment, suite_text};
use tensormark_suite::limits::LINK_INFLATED_BYTES;

#[test]
fn a_format_1_link_opens() {
    let text = suite_text(include_str!("../fixtures/link-format-1.txt").trim()).unwrap().unwrap();
    assert_eq!(text, "name = \"Größe\"\n[[cases]]\nop = \"relu\"\ninputs = [[4]]\n");
}

#[test]
fn a_link_that_is_cut_short_is_refused() {
    let whole = fragment("name = 'mine'\nseed = 12345").unwrap();
    for end in "#suite=".len()..whole.len() {
        assert!(suite_text(&whole[..end]).unwrap().unwrap_err().contains("cut short"));
    }
}

#[test]
fn other_fragments_and_formats_are_told_apart() {
    assert_eq!(suite_text("#results"), None);
    assert!(suite_text("#suite=2.AAAA").unwrap().unwrap_err().contains("format 1, not 2"));
}

#[test]
fn a_link_past_the_limit_is_neither_made_nor_opened() {
    let text = " ".repeat(LINK_INFLATED_BYTES + 1);
    assert!(fragment(&text).unwrap_err().contains("4 MiB"));
    let packed = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 1));
    assert!(suite_text(&format!("#suite=1.{packed}")).unwrap().unwrap_err().contains("4 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn a_link_gives_its_own_text_or_none(text: String, at: prop::sample::Index, stray: char) {
        let mut link = fragment(&text).unwrap();
        prop_assert_eq!(suite_text(&link), Some(Ok(text.clone())));
        let at = at.index(link.len());
        link.replace_range(at..=at, &stray.to_string());
        prop_assert!(suite_text(&link).and_then(Result::ok).is_none_or(|read| read == text));
    }
}
