//! Making, rotating and reading keys.

use std::{fs, thread};

use symbolon_runtime::receipt::{KeyError, KeySet, PublicKey, SigningKey};

#[test]
fn the_id_is_the_thumbprint_of_rfc_8037() {
    let jwk = r#"{"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}"#;
    let key: PublicKey = serde_json::from_str(jwk).unwrap();
    assert_eq!(key.id(), "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k");
}

#[test]
fn agents_that_start_at_once_share_one_private_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state/key.pem");
    assert!(matches!(SigningKey::load(&path), Err(KeyError::Missing(_))));

    let keys = thread::scope(|scope| {
        let starts = [(); 8].map(|()| scope.spawn(|| SigningKey::load_or_create(&path).unwrap()));
        starts.map(|start| start.join().unwrap())
    });
    let stored = SigningKey::load(&path).unwrap();
    assert!(keys.iter().all(|key| key.public() == stored.public()));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn rotation_keeps_every_public_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key.pem");
    let keys = [(); 3].map(|()| SigningKey::rotate(&path).unwrap().public().clone());

    assert_eq!(SigningKey::load(&path).unwrap().public(), &keys[2]);
    let listed = KeySet::load(&SigningKey::public_file(&path)).unwrap();
    assert_eq!(listed.iter().count(), 3);
    assert_eq!(listed, keys.into_iter().collect());
}

#[test]
fn a_file_that_is_no_key_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    fs::write(&path, "my notes").unwrap();
    assert!(matches!(SigningKey::rotate(&path), Err(KeyError::NotPrivate(_))));
    assert!(matches!(SigningKey::load_or_create(&path), Err(KeyError::NotPrivate(_))));
    assert!(matches!(KeySet::load(&path), Err(KeyError::NotPublic(_))));
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes");
}

#[test]
fn keys_are_read_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("key.pem"), folder.path().join("copy"));
    let key = SigningKey::load_or_create(&path).unwrap().public().clone();
    let set = KeySet::from_iter([key.clone()]);
    let forms = [
        fs::read_to_string(SigningKey::public_file(&path)).unwrap(),
        serde_json::to_string_pretty(&key).unwrap(),
        serde_json::to_string_pretty(&set).unwrap(),
        fs::read_to_string(&path).unwrap(),
    ];
    for text in forms {
        let from_windows = format!("\u{FEFF}{}\r\n", text.replace('\n', " \r\n"));
        fs::write(
            &copy,
            from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        )
        .unwrap();
        assert_eq!(KeySet::load(&copy).unwrap(), set);
    }
    assert_eq!(SigningKey::load(&copy).unwrap().public(), &key);
}
