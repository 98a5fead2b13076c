#ifndef PS_WIRE_REPORT_CODEC_H_
#define PS_WIRE_REPORT_CODEC_H_

#include "ps/wire/codec.h"
#include "ps/wire/server_report.h"

namespace rowhouse {

Offset<wire::TableReport> Encode(Builder& builder, const ServerReport::Table& table);
ServerReport::Table Decode(const wire::TableReport& sent);

Offset<wire::Report> Encode(Builder& builder, const ServerReport& report);
// Throws Error if it is malformed.
ServerReport Decode(const wire::Report& sent);

}  // namespace rowhouse

#endif  // PS_WIRE_REPORT_CODEC_H_
