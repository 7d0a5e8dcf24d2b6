! RUN: %verdicts 2> %t.warnings && FileCheck %s --check-prefix=WARN < %t.warnings
! RUN: %verdicts --check-prefix=RANKS --target=mpi
! RUN: sed '/quern indepedent\|quern distribute(b\|quern sequential ! of/d' %s > %t.f90
! RUN: %S/Inputs/compare %t.threads %t.f90 && %S/Inputs/compare %t.ranks %t.f90 --target=mpi
program hints
  implicit none
  integer, parameter :: n = 1013, m = 9
  integer :: a(0:n - 1), b(n), c(n, m), i, j
  !$quern distribute(c, 1)
  ! WARN: hints.f90:[[@LINE+1]]: warning: this hint is ignored: 'b' has no dimension 2
  !$quern distribute(b, 2)

  ! CHECK: hints.f90:[[@LINE+3]]: parallelized
  ! CHECK: 'a' has no dependence, on the word of the directive
  !$quern independent
  do i = 0, n - 1
    a(modulo(modulo(i*i, n)*i, n)) = i
  end do

  ! WARN: hints.f90:[[@LINE+2]]: warning: this hint is ignored: 'indepedent' is not
  ! CHECK: hints.f90:[[@LINE+2]]: sequential
  !$quern indepedent
  do i = 0, n - 1
    a(modulo(modulo(i*i, n)*i, n)) = a(modulo(modulo(i*i, n)*i, n))*2 - i
  end do

  ! A race that is certain is not taken on trust.
  ! CHECK: hints.f90:[[@LINE+3]]: sequential
  b = 0
  !$QUERN INDEPENDENT
  do i = 1, n
    b(1) = mod(b(1)*3 + a(i - 1), 101)
  end do

  ! CHECK: hints.f90:[[@LINE+3]]: sequential: its hint says so
  ! CHECK: hints.f90:[[@LINE+3]]: parallelized
  !$quern sequential
  do j = 1, m
    do i = 1, n
      c(i, j) = a(i - 1) + j
    end do
  end do

  ! CHECK: hints.f90:[[@LINE+3]]: parallelized
  ! RANKS: hints.f90:[[@LINE+2]]: parallel, but left as it is
  ! RANKS: hints.f90:[[@LINE+2]]: distributed
  do j = 1, m
    do i = 1, n
      c(i, j) = c(i, j)*j
    end do
  end do

  ! WARN: hints.f90:[[@LINE+1]]: warning: this hint is ignored: no loop
  !$quern sequential ! of nothing
  j = b(1)
  print *, j, c(5, :), c(n, :), a(1:9)
end program
