#pragma once

#include "description.hpp"

namespace cugrab::detail {

/// Adds the features for timing, triggers, payload forms and faults.
void describe_simulator(Description& description, bool takes_actions);

/// These add the features that only one kind of link has.
void describe_in_process_link(Description& description);
void describe_gige_link(Description& description);

}  // namespace cugrab::detail
