/* The functions of java.lang.StrictMath that the class library leaves to the VM.
 *
 * Java fixes their results as those of fdlibm 5.3, rounding errors included. The order of every floating-point
 * operation in this folder is therefore part of the contract: do not regroup, and compile with -ffp-contract=off.
 * A NaN argument comes back quiet with its payload; a domain error gives the NaN that x86-64 makes. */
#pragma once

double strict_sin(double x);
double strict_cos(double x);
double strict_tan(double x);
double strict_asin(double x);
double strict_acos(double x);
double strict_atan(double x);
double strict_atan2(double y, double x);

double strict_log(double x);
double strict_log10(double x);
double strict_log1p(double x);
double strict_expm1(double x);
double strict_sinh(double x);
double strict_cosh(double x);
double strict_tanh(double x);

double strict_sqrt(double x);
double strict_fma(double left, double right, double addend);
float strict_float_fma(float left, float right, float addend);
double strict_remainder(double dividend, double divisor);
