//! Loads the certificate with which the server takes TLS connections.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

#[derive(Debug, thiserror::Error)]
pub enum CertificateError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: pem::Error },
    #[error("TLS is not set up")]
    NoProvider,
    #[error("{0}")]
    Versions(rustls::Error),
    #[error("cannot use tls-cert with tls-key: {0}")]
    Unusable(rustls::Error),
}

/// Reads a chain of certificates and its private key from two PEM files.
pub fn tls(certificate: &Path, key: &Path) -> Result<TlsAcceptor, CertificateError> {
    let unreadable = |path: &Path, cause| CertificateError::Unreadable { path: path.into(), cause };
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .map_err(|cause| unreadable(certificate, cause))?;
    let secret = PrivateKeyDer::from_pem_file(key).map_err(|cause| unreadable(key, cause))?;
    let provider = CryptoProvider::get_default().ok_or(CertificateError::NoProvider)?;
    let config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .map_err(CertificateError::Versions)?
        .with_no_client_auth()
        .with_single_cert(chain, secret)
        .map_err(CertificateError::Unusable)?;
    Ok(Arc::new(config).into())
}
