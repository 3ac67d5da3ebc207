//! TLS for connections that may have a private certificate: to an upstream store, PostgreSQL and NATS.
//!
//! The web's rules refuse the certificates that `openssl req -x509` and `openssl x509 -req` make, which
//! the manuals of PostgreSQL and NATS recommend. [`client_config`] takes them if the operator's file
//! vouches for them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature,
    verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::{Certificate, Version};

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: pem::Error },
    #[error("{} holds no PEM certificate", .0.display())]
    NoCertificate(PathBuf),
    #[error(transparent)]
    Rustls(#[from] rustls::Error),
}

pub struct ClientOptions<'a> {
    /// A PEM file of certificate authorities, or of the server's own certificate.
    pub authorities: Option<&'a Path>,
    /// Whether the authorities of the operating system count too.
    pub trusts_system: bool,
    /// Whether the certificate must name the host.
    pub checks_name: bool,
    /// The PEM files of the client's certificate chain and of its private key.
    pub identity: Option<(&'a Path, &'a Path)>,
}

pub fn provider() -> CryptoProvider {
    #[allow(deprecated, reason = "the other provider needs a long C build")]
    rustls::crypto::ring::default_provider()
}

/// TLS by the web's rules, which trusts the authorities of the system and those of a PEM file.
pub fn https_config(authorities: Option<&Path>) -> Result<ClientConfig, TlsError> {
    let mut roots = system_roots();
    if let Some(path) = authorities {
        let (added, _) = roots.add_parsable_certificates(read_certificates(path)?);
        if added == 0 {
            return Err(TlsError::NoCertificate(path.into()));
        }
    }
    let builder = ClientConfig::builder_with_provider(provider().into());
    Ok(builder
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth())
}

pub fn client_config(options: ClientOptions<'_>) -> Result<ClientConfig, TlsError> {
    let provider = provider();
    let given = options.authorities.map(read_certificates).transpose()?.unwrap_or_default();
    let mut roots = if options.trusts_system { system_roots() } else { RootCertStore::empty() };
    roots.add_parsable_certificates(given.clone());
    let verifier = Verifier {
        roots,
        given: given.iter().flat_map(|der| Certificate::from_der(der)).collect(),
        checks_name: options.checks_name,
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let Some((chain, key)) = options.identity else { return Ok(builder.with_no_client_auth()) };
    let key = PrivateKeyDer::from_pem_file(key)
        .map_err(|cause| TlsError::Unreadable { path: key.into(), cause })?;
    let key = builder.crypto_provider().key_provider.load_private_key(key)?;
    // `with_client_auth_cert` would refuse a certificate of version 1, which is the server's to judge.
    let identity = SingleCertAndKey::from(CertifiedKey::new(read_certificates(chain)?, key));
    Ok(builder.with_client_cert_resolver(Arc::new(identity)))
}

fn system_roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(|cause| TlsError::Unreadable { path: path.into(), cause })?;
    if certificates.is_empty() {
        return Err(TlsError::NoCertificate(path.into()));
    }
    Ok(certificates)
}

#[derive(Debug)]
struct Verifier {
    roots: RootCertStore,
    /// The certificates of the operator's file, which are also among the roots.
    given: Vec<Certificate>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// Whether the operator's file has the certificate itself, or the issuer of one of version 1.
    /// Such a certificate has no extensions, so its signature and its dates are all that there is to check.
    fn is_vouched_for(&self, certificate: &Certificate) -> bool {
        self.given.contains(certificate)
            || certificate.tbs_certificate.version == Version::V1
                && self.given.iter().any(|issuer| self.has_signed(issuer, certificate))
    }

    fn has_signed(&self, issuer: &Certificate, certificate: &Certificate) -> bool {
        let Ok(content) = certificate.tbs_certificate.to_der() else { return false };
        let key = issuer.tbs_certificate.subject_public_key_info.subject_public_key.raw_bytes();
        let signature = certificate.signature.raw_bytes();
        let mut algorithms = self.algorithms.all.iter();
        issuer.tbs_certificate.subject == certificate.tbs_certificate.issuer
            && algorithms
                .any(|algorithm| algorithm.verify_signature(key, &content, signature).is_ok())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let certificate = parse(der)?;
        if self.is_vouched_for(&certificate) {
            check_dates(&certificate, now)?;
        } else {
            verify_server_cert_signed_by_trust_anchor(
                &ParsedCertificate::try_from(der)?,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if self.checks_name && !has_only_common_name(&certificate, &host.to_str()) {
            let parsed =
                ParsedCertificate::try_from(der).map_err(|_| CertificateError::NotValidForName)?;
            verify_server_name(&parsed, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, der, signature, &self.algorithms)
    }

    /// It passes on only the key, since rustls cannot parse a certificate of version 1.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = parse(der)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn parse(der: &CertificateDer<'_>) -> Result<Certificate, CertificateError> {
    Certificate::from_der(der).map_err(|_| CertificateError::BadEncoding)
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = certificate.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet);
    }
    if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired);
    }
    Ok(())
}

/// Whether the certificate has no alternative names, and its common name matches the host, as in libpq.
fn has_only_common_name(certificate: &Certificate, host: &str) -> bool {
    let content = &certificate.tbs_certificate;
    if !matches!(content.get::<SubjectAltName>(), Ok(None)) {
        return false;
    }
    let mut attributes = content.subject.0.iter().flat_map(|part| part.0.iter());
    let Some(name) = attributes.find(|attribute| attribute.oid == COMMON_NAME) else {
        return false;
    };
    match name.value.value() {
        [b'*', b'.', domain @ ..] => host
            .split_once('.')
            .is_some_and(|(_, host_domain)| domain.eq_ignore_ascii_case(host_domain.as_bytes())),
        name => name.eq_ignore_ascii_case(host.as_bytes()),
    }
}
