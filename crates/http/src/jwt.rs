//! The signed tokens with which Apple's, Google's and Web Push services are called.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject as _;
use serde_json::{Value, json};

pub enum Signer {
    P256(EcdsaKeyPair),
    Rsa(RsaKeyPair),
}

impl Signer {
    pub fn from_pem(pem: &str) -> Option<Self> {
        Self::from_pkcs8(PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes()).ok()?.secret_pkcs8_der())
    }

    pub fn from_pkcs8(der: &[u8]) -> Option<Self> {
        let p256 = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, der, &SystemRandom::new());
        p256.map(Self::P256).or_else(|_| RsaKeyPair::from_pkcs8(der).map(Self::Rsa)).ok()
    }

    pub fn public_key(&self) -> String {
        use ring::signature::KeyPair as _;
        match self {
            Self::P256(pair) => BASE64.encode(pair.public_key()),
            Self::Rsa(pair) => BASE64.encode(pair.public_key()),
        }
    }

    pub fn sign(&self, key_id: Option<&str>, claims: &Value) -> String {
        let mut header =
            json!({ "typ": "JWT", "alg": if matches!(self, Self::P256(_)) { "ES256" } else { "RS256" } });
        if let Some(id) = key_id {
            header["kid"] = id.into();
        }
        let text = format!("{}.{}", BASE64.encode(header.to_string()), BASE64.encode(claims.to_string()));
        let random = SystemRandom::new();
        let signature = match self {
            Self::P256(pair) => pair.sign(&random, text.as_bytes()).map(|it| it.as_ref().to_vec()),
            Self::Rsa(pair) => {
                let mut signature = vec![0; pair.public().modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, text.as_bytes(), &mut signature).map(|()| signature)
            }
        };
        format!("{text}.{}", BASE64.encode(signature.expect("the system has randomness")))
    }
}
