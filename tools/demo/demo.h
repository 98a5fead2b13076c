// A first run that needs nothing from the user.
#ifndef TOOLS_DEMO_DEMO_H_
#define TOOLS_DEMO_DEMO_H_

namespace rowhouse {

// Prepares WordNet's glosses, trains on servers, and prints the accuracy on glosses that were held
// out, with a few of them tagged. It leaves no file behind.
void RunDemo();

}  // namespace rowhouse

#endif  // TOOLS_DEMO_DEMO_H_
