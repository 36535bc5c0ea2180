#include "service/setup/access.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <array>

#include "base/fail.h"
#include "base/text.h"

namespace gnomon::setup {
namespace {

using OwnedBio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using OwnedCertificate = std::unique_ptr<X509, decltype(&X509_free)>;

std::string RandomToken() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) Fail("the system has no random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool IsNumericHost(const std::string& host) {
  in6_addr unused{};
  return inet_pton(AF_INET, host.c_str(), &unused) == 1 || inet_pton(AF_INET6, host.c_str(), &unused) == 1;
}

// Of "name", "name:80" or "[::1]:80".
std::string HostInHeader(const std::string& header) {
  return header.starts_with('[') ? header.substr(1, header.find(']') - 1)
                                 : header.substr(0, header.find(':'));
}

template <typename Write>
std::string PemOf(const Write& write) {
  const OwnedBio memory(BIO_new(BIO_s_mem()), &BIO_free);
  if (write(memory.get()) != 1) Fail("cannot make a certificate");
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(memory.get(), &text));
  return {text, size};
}

}  // namespace

Access::Access(const ListenAddress& place, bool has_tls)
    : scheme_(has_tls ? "https://" : "http://"),
      host_(Lowercased(ReachableHost(place))),
      prefix_("/" + RandomToken() + "/") {}

std::string Access::Url(int port) const {
  const bool is_ipv6 = host_.find(':') != std::string::npos;
  return fmt::format("{}{}:{}{}", scheme_, is_ipv6 ? "[" + host_ + "]" : host_, port, prefix_);
}

std::optional<std::string> Access::Admit(const WebRequest& request) const {
  // Another site can make its own name lead here, but not a number.
  const std::string authority = Lowercased(request.host);
  const std::string host = HostInHeader(authority);
  if (host != host_ && host != "localhost" && !IsNumericHost(host)) return std::nullopt;
  if (!request.origin.empty() && request.origin != scheme_ + authority) return std::nullopt;
  if (request.path.size() < prefix_.size() ||
      CRYPTO_memcmp(request.path.data(), prefix_.data(), prefix_.size()) != 0)
    return std::nullopt;
  return request.path.substr(prefix_.size());
}

std::string ReachableHost(const ListenAddress& place) {
  if (place.host() != "0.0.0.0" && place.host() != "::") return place.host();
  ifaddrs* first = nullptr;
  getifaddrs(&first);
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> interfaces(first, &freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET ||
        (entry->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING) {
      continue;
    }
    char host[INET_ADDRSTRLEN] = {};
    return inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr, host,
                     sizeof host);
  }
  return "127.0.0.1";
}

std::pair<std::string, std::string> SelfSignedCertificate(const std::string& host) {
  constexpr long kDayS = 86'400;
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), &EVP_PKEY_free);
  const OwnedCertificate certificate(X509_new(), &X509_free);
  X509_set_version(certificate.get(), X509_VERSION_3);
  // Browsers refuse a second certificate with an issuer and a number that they have seen.
  const std::string subject = "gnomon setup " + RandomToken();
  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate.get()), 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -kDayS);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 30 * kDayS);
  X509_set_pubkey(certificate.get(), key.get());
  const std::string alternative = (IsNumericHost(host) ? "IP:" : "DNS:") + host;
  const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, alternative.c_str()), &X509_EXTENSION_free);
  if (!key || !extension || X509_add_ext(certificate.get(), extension.get(), -1) != 1 ||
      X509_sign(certificate.get(), key.get(), EVP_sha256()) == 0) {
    Fail("cannot make a certificate for {}", host);
  }
  return {PemOf([&](BIO* text) { return PEM_write_bio_X509(text, certificate.get()); }),
          PemOf([&](BIO* text) {
            return PEM_write_bio_PrivateKey(text, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

std::string Fingerprint(const std::string& certificate) {
  const OwnedBio text(BIO_new_mem_buf(certificate.c_str(), -1), &BIO_free);
  const OwnedCertificate parsed(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr), &X509_free);
  std::array<unsigned char, 32> digest{};
  X509_digest(parsed.get(), EVP_sha256(), digest.data(), nullptr);
  return fmt::format("{:02X}", fmt::join(digest, ":"));
}

}  // namespace gnomon::setup
