// Written by derive.py. Do not edit. Errors are relative, for float and for double.
#pragma once

#include "ir/math/Formula.h"

// clang-format off
namespace brcc::ir::math::table {

/// e^r = 1 + r + r^2 P(r); 2^-28.2 and 2^-57.9
constexpr Table exp{
    {0x1.fffffcp-2, 0x1.555490p-3, 0x1.5558a2p-5, 0x1.123ac8p-7, 0x1.6a5e04p-10},
    {0x1.000000000000ap-1, 0x1.55555555554ffp-3, 0x1.5555555550684p-5,
     0x1.111111112672ep-7, 0x1.6c16c1848a1cep-10, 0x1.a01a0131614e4p-13,
     0x1.a019991ec0d4ep-16, 0x1.71df15691edcfp-19, 0x1.28ae40c81afadp-22,
     0x1.ad990e386eb66p-26}};

/// e^r - 1 = r + r^2 P(r); 2^-30.5 and 2^-61.5
constexpr Table expm1{
    {0x1.000000p-1, 0x1.555552p-3, 0x1.5554eep-5, 0x1.1115ecp-7, 0x1.6d45d8p-10,
     0x1.9a1934p-13},
    {0x1.0000000000000p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5,
     0x1.111111110f64ap-7, 0x1.6c16c16c1ab06p-10, 0x1.a01a01b00aeecp-13,
     0x1.a01a018e0ea0fp-16, 0x1.71ddf7f645407p-19, 0x1.27e5132f57ddcp-22,
     0x1.af5f61b3b794fp-26, 0x1.1f1a5eda1dec2p-29}};

/// 2^r = 1 + r P(r); 2^-27.9 and 2^-57.4
constexpr Table exp2{
    {0x1.62e430p-1, 0x1.ebfbd6p-3, 0x1.c6af76p-5, 0x1.3b3208p-7, 0x1.5f0b86p-10,
     0x1.3eb4ccp-13},
    {0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d704a127p-5,
     0x1.3b2ab6fba01b2p-7, 0x1.5d87fe78a000ep-10, 0x1.4309130ebe986p-13,
     0x1.ffcbfc5e6b6e3p-17, 0x1.62bfc7d7dd5a6p-20, 0x1.b5253546499fdp-24,
     0x1.e61af3c671929p-28, 0x1.e955977f3d1bep-32}};

/// sinh(r) = r + r^3 P(r^2); 2^-34.1 and 2^-61.7
constexpr Table sinh{
    {0x1.555556p-3, 0x1.110fe0p-7, 0x1.a293aep-13},
    {0x1.5555555555559p-3, 0x1.111111110f647p-7, 0x1.a01a01b00cc09p-13,
     0x1.71ddf7f0c4b5ap-19, 0x1.af5f6c422714fp-26}};

/// cosh(r) = 1 + r^2 P(r^2); 2^-33.2 and 2^-58.0
constexpr Table cosh{
    {0x1.000000p-1, 0x1.5554e4p-5, 0x1.6d5164p-10},
    {0x1.000000000000cp-1, 0x1.555555554fe0ap-5, 0x1.6c16c18607be5p-10,
     0x1.a01995b2ea6d7p-16, 0x1.28b103c5e8634p-22}};

/// ln(1 + f) = f + f^2 P(f); 2^-27.6 and 2^-59.1
constexpr Table log{
    {-0x1.000000p-1, 0x1.555500p-2, -0x1.fffff4p-3, 0x1.99d264p-3, -0x1.5568e8p-3,
     0x1.1ebb0ap-3, -0x1.f983fap-4, 0x1.1ecda0p-3, -0x1.f0fe9ep-4},
    {-0x1.0000000000000p-1, 0x1.5555555555536p-2, -0x1.0000000000084p-2,
     0x1.99999999a02bdp-3, -0x1.5555555543803p-3, 0x1.24924920bd3c5p-3,
     -0x1.00000006f7fd9p-3, 0x1.c71c73fe9c7e4p-4, -0x1.999996f13eb25p-4,
     0x1.745cb8f2a9db7p-4, -0x1.55559a267d5e7p-4, 0x1.3b1d5fff3957ep-4,
     -0x1.248ee0300d878p-4, 0x1.106f09595fb71p-4, -0x1.0005c6103ce2cp-4,
     0x1.ef565ac6e2ca3p-5, -0x1.ca51a28b02295p-5, 0x1.582b1aa4f2ddep-5,
     -0x1.6fa16b1111eebp-5, 0x1.59ef0bab91584p-4, -0x1.2521a60053255p-4}};

/// log2(1 + f) = f log2OfE + f P(f); 2^-27.9 and 2^-59.2
constexpr Table log2{
    {0x1.ad70e6p-26, -0x1.715476p-1, 0x1.ec6ff4p-2, -0x1.715496p-2, 0x1.27a5a2p-2,
     -0x1.ec87b2p-3, 0x1.9d1d2ap-3, -0x1.6cba8ap-3, 0x1.9ff73ep-3, -0x1.66ba4ap-3},
    {0x1.967858928513ap-56, -0x1.71547652b82fep-1, 0x1.ec709dc3a03bcp-2,
     -0x1.71547652b8403p-2, 0x1.2776c50eff745p-2, -0x1.ec709dc3822dcp-3,
     0x1.a61762a17a4c1p-3, -0x1.7154765dc69edp-3, 0x1.484b1592279f7p-3,
     -0x1.2776c304da756p-3, 0x1.0c9a3cbeaa900p-3, -0x1.ec710518d17cdp-4,
     0x1.c69ddc0eb7718p-4, -0x1.a6125c41989bdp-4, 0x1.890374b9ceaabp-4,
     -0x1.715c2a2d42fdep-4, 0x1.657e164f048e9p-4, -0x1.4aab981611114p-4,
     0x1.ef0f34a8f5bd5p-5, -0x1.08c5cda0610dfp-4, 0x1.f459cd908ee53p-4,
     -0x1.a7df50b7677f2p-4}};

/// log10(1 + f) = f log10OfE + f P(f); 2^-27.7 and 2^-59.3
constexpr Table log10{
    {-0x1.1fcc1ap-27, -0x1.bcb7b0p-3, 0x1.287a10p-3, -0x1.bcb872p-4, 0x1.63fe86p-4,
     -0x1.28789cp-4, 0x1.f173aap-5, -0x1.b8737ap-5, 0x1.f4c9a8p-5, -0x1.ab6188p-5},
    {0x1.a7dc7770954dap-57, -0x1.bcb7b1526e50ep-3, 0x1.287a7636f4337p-3,
     -0x1.bcb7b1526e690p-4, 0x1.63c627752bf87p-4, -0x1.287a7636df9cdp-4,
     0x1.fc3fa60d8f6d1p-5, -0x1.bcb7b1611f86bp-5, 0x1.8b4df50a68b92p-5,
     -0x1.63c624c848831p-5, 0x1.436dfbb3159d2p-5, -0x1.287ab9f5489d0p-5,
     0x1.11b4dff099d0dp-5, -0x1.fc38e6bdeb8a9p-6, 0x1.d93bf8e6f580dp-6,
     -0x1.bcc82a55d2d43p-6, 0x1.ae78b2f5a2741p-6, -0x1.8dfc94ef17a44p-6,
     0x1.2a0705f4559b0p-6, -0x1.3f78079dad55cp-6, 0x1.2d43660b4b2a0p-5,
     -0x1.fd60d62534101p-6}};

/// 2 atanh(s) = s (2 + 2/3 z + z^2 P(z)), with z = s^2; 2^-36.8 and 2^-66.3
constexpr Table atanh{
    {0x1.999a00p-2, 0x1.245282p-2, 0x1.dfa076p-3},
    {0x1.9999999999b2fp-2, 0x1.2492492457f52p-2, 0x1.c71c722d3a69bp-3,
     0x1.745ce9f252f0dp-3, 0x1.3b1ee9600c521p-3, 0x1.0f8026f45058dp-3,
     0x1.0e407aeae1260p-3}};

/// sin(r) = r + r^3 P(r^2); 2^-27.7 and 2^-57.9
constexpr Table sin{
    {-0x1.555544p-3, 0x1.1106b0p-7, -0x1.99106cp-13},
    {-0x1.5555555555548p-3, 0x1.111111110f750p-7, -0x1.a01a019bef8eep-13,
     0x1.71de355c379d8p-19, -0x1.ae5e51e9f8ae2p-26, 0x1.5d8d65295a8d9p-33}};

/// cos(r) = 1 + r^2 P(r^2); 2^-32.6 and 2^-63.8
constexpr Table cos{
    {-0x1.000000p-1, 0x1.555548p-5, -0x1.6c0b08p-10, 0x1.999a6cp-16},
    {-0x1.0000000000000p-1, 0x1.555555555554ap-5, -0x1.6c16c16c14e41p-10,
     0x1.a01a019c67177p-16, -0x1.27e4f7d788cb7p-22, 0x1.1ee9cb96b52f7p-29,
     -0x1.8f9eb6329a429p-37}};

/// sin(pi r) / pi = r + r^3 P(r^2); 2^-27.2 and 2^-61.3
constexpr Table sinPi{
    {-0x1.a51a5ap+0, 0x1.9f993cp-1, -0x1.8607d0p-3, 0x1.95019ap-6},
    {-0x1.a51a6625307d3p+0, 0x1.9f9cb402bc429p-1, -0x1.86a8e4720a1ddp-3,
     0x1.ac6805cc89ba8p-6, -0x1.33816997c68e1p-9, 0x1.3746a18906696p-13,
     -0x1.d3e6a54463a66p-18, 0x1.07438fbd695e9p-22}};

/// asin(a) = a + a^3 P(a^2); 2^-27.6 and 2^-55.9
constexpr Table asin{
    {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b72p-5, 0x1.8c415ap-6, 0x1.5959aap-5},
    {0x1.5555555555390p-3, 0x1.333333336e802p-4, 0x1.6db6db427b1c5p-5,
     0x1.f1c72c38ac05dp-6, 0x1.6e89f448438d5p-6, 0x1.1c6be124833e4p-6,
     0x1.c6fdcc04ae1dfp-7, 0x1.8ec2b781dc8d6p-7, 0x1.abd1b7b8845a1p-8,
     0x1.3ff30c4d5aa89p-6, -0x1.09d0a12e6b113p-6, 0x1.056c8fe9c3882p-5}};

/// atan(t) = t + t^3 P(t^2); 2^-25.8 and 2^-57.6
constexpr Table atan{
    {-0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230ab0p-3, 0x1.b4dfdcp-4, -0x1.3553f6p-4,
     0x1.61f768p-5, -0x1.0c2430p-6, 0x1.7ec274p-9},
    {-0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f56cp-3,
     0x1.c71c717fcef5fp-4, -0x1.745d11ae67c5fp-4, 0x1.3b1366996900dp-4,
     -0x1.110e511fb43cdp-4, 0x1.e1bba609ec09ep-5, -0x1.ae5e70df43395p-5,
     0x1.82dad0b5290d5p-5, -0x1.59a3ebdccc621p-5, 0x1.2c2e334c61999p-5,
     -0x1.e9f983c700005p-6, 0x1.683c1928890dep-6, -0x1.c78e7514734c4p-7,
     0x1.d7b7308dc6757p-8, -0x1.7a3785d40de94p-9, 0x1.b3f7c740170efp-11,
     -0x1.3f33a01e1547ap-13, 0x1.bbe93deb128d6p-17}};

/// (1 + f)^(-1/3) = P(f), as a first guess; 2^-17.4 and 2^-17.4
constexpr Table inverseCubeRoot{
    {0x1.000040p+0, -0x1.554258p-2, 0x1.c5d9b8p-3, -0x1.681586p-3, 0x1.488126p-3,
     -0x1.ba7c76p-4},
    {0x1.0000407ca1d72p+0, -0x1.55425ae4d048ep-2, 0x1.c5d910f9b6745p-3,
     -0x1.681458d69c123p-3, 0x1.4886d9743bf7ap-3, -0x1.ba9467ce17c06p-4}};

/// t^(-1/2) = P(t) from 3/4 to 27/32, as a first guess; 2^-10.6 and 2^-10.6
constexpr Table inverseRoot{
    {0x1.ae91d0p+0, -0x1.686c28p-1},
    {0x1.ae91d0a4761dap+0, -0x1.686c28ddcc304p-1}};

/// erf(a) = a + a P(a^2), up to 1; 2^-29.3 and 2^-56.0
constexpr Table erfNear{
    {0x1.06eba8p-3, -0x1.81273ep-2, 0x1.ce2cf2p-4, -0x1.b7f88cp-6, 0x1.540170p-8,
     -0x1.a3d7ecp-11, 0x1.4916f2p-14},
    {0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408d0p-4,
     -0x1.b82ce311ee02ep-6, 0x1.565bccf7e1688p-8, -0x1.c02db0146cdd7p-11,
     0x1.f9a2b75046874p-14, -0x1.f4ca1ffd4baefp-17, 0x1.b97e4104eb830p-20,
     -0x1.5bfe62b5c0816p-23, 0x1.d6e35616bb967p-27, -0x1.ab142eee7d1c9p-31}};

/// ln(erfc(1 + t)) = P(t), as far as erf differs from 1; 2^-26.7 and 2^-56.9
constexpr Table erfFar{
    {-0x1.d97fc0p+0, -0x1.51c99ep+1, -0x1.afaecap-1, -0x1.53a69ap-5, 0x1.423496p-7,
     -0x1.d4ae6cp-10, 0x1.71f5a8p-13},
    {-0x1.d97fbf27aa2a1p+0, -0x1.51c9b0006c22bp+1, -0x1.afabc11a2a5d8p-1,
     -0x1.5477f09a5e20cp-5, 0x1.48c9d3978c40ap-7, -0x1.033f5c240a687p-9,
     0x1.f1b0c3461e970p-13, 0x1.b9245eb657017p-16, -0x1.c841be867a3a6p-16,
     0x1.44589c4a02960p-17, -0x1.1d7e54036ebaap-19, 0x1.b08fef2d81621p-23,
     0x1.0096e9ce85bf8p-24, -0x1.244fab6ac723cp-25, 0x1.2a5e7edef1775p-27,
     -0x1.725be568d8715p-30, 0x1.0cba6635e9ac4p-33, -0x1.5f9b2fbc6318fp-38}};

/// erfc(a) e^(a^2) (a + 3) = P(t), with t = (a - 3) / (a + 3); 2^-27.0 and 2^-53.4
constexpr Table erfc{
    {0x1.12f21ep+0, -0x1.c44c48p-1, 0x1.2e325ep-1, -0x1.3dead0p-2, 0x1.e999fcp-4,
     -0x1.b7bc44p-6, -0x1.43c6b8p-10, 0x1.934112p-9, -0x1.eff33cp-12, -0x1.4db592p-12},
    {0x1.12f21ddd9f5e2p+0, -0x1.c44c471baa376p-1, 0x1.2e326945de256p-1,
     -0x1.3deb21415dcb2p-2, 0x1.e995f11b1de62p-4, -0x1.b78993d6b19a2p-6,
     -0x1.3dd3e72d7a2aep-10, 0x1.8dae3a258e817p-9, -0x1.1f78df15ee977p-11,
     -0x1.2238fd0a63096p-12, 0x1.c324cd8e25ac4p-14, 0x1.fdff0cf93f356p-16,
     -0x1.25145b62d4fdap-16, -0x1.3eb34268a3770p-18, 0x1.729a7720d8675p-19,
     0x1.0bdf53423079ep-20, -0x1.aeca8fcf83aa2p-22, -0x1.f05ce2aec1611p-23,
     0x1.51f8a832a7330p-25, 0x1.961da99a25017p-25, 0x1.65a55f020d3b3p-29,
     -0x1.8fd1cc24c05bdp-28, -0x1.ae028b7e4b8b7p-30, -0x1.04bf0054b8ff7p-34}};

/// lgamma(2 + t) = t (t + 1) P(t), from 1 to 3; 2^-25.9 and 2^-56.2
constexpr Table lgamma{
    {0x1.b0ee60p-2, -0x1.9ae652p-4, 0x1.0e0ceep-5, -0x1.95cd02p-7, 0x1.478a12p-8,
     -0x1.147878p-9, 0x1.e04b9ap-11, -0x1.a4668cp-12, 0x1.87172cp-13, -0x1.8757c2p-14,
     0x1.d0c500p-16, -0x1.9ba1ccp-18, 0x1.1d76f2p-16, -0x1.4fc616p-17},
    {0x1.b0ee6072093cep-2, -0x1.9ae6509ea109ep-4, 0x1.0e0c9df29358cp-5,
     -0x1.95ce223a9d1dcp-7, 0x1.47974853a3957p-8, -0x1.145121f95bb74p-9,
     0x1.dfebcf91e4baap-11, -0x1.a96a4038eaedbp-12, 0x1.7ed73332c8620p-13,
     -0x1.5c86af74d4299p-14, 0x1.402f1a317be6ap-15, -0x1.2851110d7a8d0p-16,
     0x1.13e3b40f19d63p-17, -0x1.0222f760df5a4p-18, 0x1.e55bbd980a628p-20,
     -0x1.cb4185348e41bp-21, 0x1.b1e9ddd0a2b55p-22, -0x1.8fe74e8650ffcp-23,
     0x1.81ac2b0e26db7p-24, -0x1.be177cbe4de06p-25, 0x1.951bc643efc9ep-26,
     -0x1.e0fa9c4d890fcp-31, 0x1.71c1e66bde755p-30, -0x1.31ee09c1d4342p-27,
     0x1.077e865a856c5p-28, 0x1.514568dc428fbp-29, -0x1.21ae96fe4811bp-30,
     -0x1.c109f211c6c59p-31, 0x1.9fde49f730c92p-32}};

/// what Stirling's formula lacks of lgamma(1 / u) = u P(u^2), from 3; 2^-28.2 and 2^-55.4
constexpr Table stirling{
    {0x1.555544p-4, -0x1.6b7014p-9, 0x1.6d8fa0p-11},
    {0x1.55555555554f1p-4, -0x1.6c16c169f1595p-9, 0x1.a019faac18d41p-11,
     -0x1.3810e586a1989p-11, 0x1.b8c5c27df7d54p-11, -0x1.ed8e5ac7ba00cp-10,
     0x1.71ed592b940a3p-8, -0x1.231ccbbd77947p-6, 0x1.64b085052ebd3p-5,
     -0x1.c37b881829195p-5}};

/// ln(2)
constexpr Table ln2{
    {0x1.62e430p-1, -0x1.05c610p-29},
    {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}};

/// ln(2); an exponent times the first part is exact
constexpr Table shortLn2{
    {0x1.62e400p-1, 0x1.7f7d1cp-20},
    {0x1.62e42fefa3800p-1, 0x1.ef35793c76730p-45}};

/// log10(2); an exponent times the first part is exact
constexpr Table log10Of2{
    {0x1.344200p-2, -0x1.95ec10p-19},
    {0x1.34413509f7800p-2, 0x1.fef311f12b358p-46}};

/// ln(10)
constexpr Table ln10{
    {0x1.26bb1cp+1, -0x1.12aabap-25},
    {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}};

/// 1 / ln(2)
constexpr Table log2OfE{
    {0x1.715476p+0},
    {0x1.71547652b82fep+0}};

/// 1 / ln(10)
constexpr Table log10OfE{
    {0x1.bcb7b2p-2},
    {0x1.bcb7b1526e50ep-2}};

/// pi / 2
constexpr Table halfPi{
    {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50},
    {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}};

/// 2 / pi
constexpr Table twoOverPi{
    {0x1.45f306p-1},
    {0x1.45f306dc9c883p-1}};

/// 2^(1/3) and 2^(-1/3)
constexpr Table cubeRootsOfTwo{
    {0x1.428a30p+0, 0x1.965feap-1},
    {0x1.428a2f98d728bp+0, 0x1.965fea53d6e3dp-1}};

/// 2 / 3
constexpr Table twoThirds{
    {0x1.555556p-1, -0x1.555556p-26},
    {0x1.5555555555555p-1, 0x1.5555555555555p-55}};

/// (ln(2 pi) - 1) / 2
constexpr Table stirlingOffset{
    {0x1.acfe3ap-2, -0x1.e6d052p-27},
    {0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56}};

/// The bits of 2 / pi after the point.
constexpr uint64_t bitsOfTwoOverPi[] =
    {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
     0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
     0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
     0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
     0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

} // namespace brcc::ir::math::table
// clang-format on
