#include "description.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cugrab/error.hpp"

namespace cugrab::detail {
namespace {

template <class Value>
std::string element(std::string_view tag, const Value& value) {
  return fmt::format("<{0}>{1}</{0}>", tag, value);
}

std::string node(std::string_view type, std::string_view name, std::string_view body) {
  return fmt::format("<{0} Name=\"{1}\">{2}</{0}>\n", type, name, body);
}

std::string location(Register at, int length, std::string_view access) {
  return element("Address", Registers::address(at)) + element("Length", length) +
         element("AccessMode", access) + element("pPort", "Device");
}

std::string lock(Description::Settable settable) {
  return settable == Description::Settable::always ? "" : element("pIsLocked", "RunningRegister");
}

}  // namespace

Description::Description() {
  add_feature("StringReg", "DeviceVendorName", location(Register::vendor, 32, "RO"));
  add_feature("StringReg", "DeviceModelName", location(Register::model, 32, "RO"));
  add_feature("StringReg", "DeviceSerialNumber", location(Register::serial, 16, "RO"));
  add_choice("AcquisitionMode", Register::mode, {{"Continuous", 1}}, Settable::before_start);
  const std::string running = add_register("Running", Register::running);
  add_feature("Command", "AcquisitionStart", running + element("CommandValue", 1));
  add_feature("Command", "AcquisitionStop", running + element("CommandValue", 0));
}

void Description::add_integer(std::string_view name, Register at, std::int64_t low,
                              std::int64_t high, Settable settable) {
  add_feature("Integer", name,
              lock(settable) + add_register(name, at) + element("Min", low) + element("Max", high));
}

void Description::add_real(std::string_view name, Register at, double low, double high,
                           std::string_view unit) {
  add_feature("Float", name,
              add_register(name, at, true) + element("Min", low) + element("Max", high) +
                  element("Unit", unit));
}

void Description::add_choice(std::string_view name, Register at, const Choices& choices,
                             Settable settable) {
  std::string entries;
  for (const auto& [entry, value] : choices) {
    entries += node("EnumEntry", entry, element("Value", value));
  }
  add_feature("Enumeration", name, lock(settable) + entries + add_register(name, at));
}

void Description::add_formula(std::string_view name, std::string_view formula) {
  add_feature("IntSwissKnife", name,
              node("pVariable", "W", "Width") + node("pVariable", "H", "Height") +
                  node("pVariable", "F", "PixelFormat") +
                  element("Formula", fmt::format("<![CDATA[{}]]>", formula)));
}

void Description::add_constant(std::string_view name, std::uint64_t value) {
  add_feature("Integer", name, element("ImposedAccessMode", "RO") + element("Value", value));
}

std::string Description::xml() const {
  return fmt::format(
      R"(<?xml version="1.0" encoding="utf-8"?>
<RegisterDescription ModelName="Emulator" VendorName="cugrab" StandardNameSpace="None"
  SchemaMajorVersion="1" SchemaMinorVersion="1" SchemaSubMinorVersion="0"
  MajorVersion="1" MinorVersion="0" SubMinorVersion="0"
  xmlns="http://www.genicam.org/GenApi/Version_1_1">
{}{}{}</RegisterDescription>
)",
      node("Category", "Root", listing_), nodes_, node("Port", "Device", ""));
}

void Description::add_feature(std::string_view type, std::string_view name, std::string_view body) {
  listing_ += element("pFeature", name);
  nodes_ += node(type, name, body);
}

std::string Description::add_register(std::string_view feature, Register at, bool real) {
  const std::string name = fmt::format("{}Register", feature);
  nodes_ += node(real ? "FloatReg" : "IntReg", name,
                 location(at, real ? 8 : 4, "RW") + (real ? "" : element("Sign", "Unsigned")) +
                     element("Endianess", "BigEndian"));  // The standard spells it so.
  return element("pValue", name);
}

DescriptionFile::DescriptionFile(const Description& description)
    : descriptor_(memfd_create("genicam.xml", MFD_CLOEXEC)),
      path_(fmt::format("/proc/self/fd/{}", descriptor_)) {
  const std::string xml = description.xml();
  if (descriptor_ >= 0) errno = ENOSPC;  // A short write sets none.
  if (descriptor_ >= 0 &&
      write(descriptor_, xml.data(), xml.size()) == static_cast<ssize_t>(xml.size())) {
    return;
  }
  const std::string cause = std::generic_category().message(errno);
  if (descriptor_ >= 0) close(descriptor_);
  throw CameraError(fmt::format("cannot set up the emulated camera: {}.", cause));
}

DescriptionFile::~DescriptionFile() { close(descriptor_); }

}  // namespace cugrab::detail
