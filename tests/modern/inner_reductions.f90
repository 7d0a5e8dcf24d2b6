! A reduction inside a call, a condition or a labelled statement runs in parallel on its own.
! RUN: %verdicts
! RUN: %compare
module helpers
  implicit none
  integer :: a(3000), calls = 0
contains
  subroutine show(text, value)
    character(*) :: text
    integer :: value
    calls = calls + 1
    print *, text, value
  end subroutine

  integer function spoil()
    a = a + 1
    spoil = 1
  end function

  integer function twice(value)
    integer :: value
    calls = calls + 1
    twice = 2*value
  end function

  subroutine leave(limit)
    integer :: limit
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    if (maxval(a) > limit) return
    print *, 'stayed'
  end subroutine

  subroutine maybe(x)
    integer, optional :: x(:)
    if (present(x)) call show('present', sum(x))
  end subroutine
end module

program main
  use helpers
  implicit none
  integer :: i, k, total
  real(8) :: x(5000)
  a = [(mod(i*7, 101), i = 1, size(a))]
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  call show("it's ""Sum"", and 'MAX' of a text that is so long that its copy must go on another line", sum(a)/2 - maxval(a))
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  total = twice(sum(a)) + 1
  print *, total
  do k = 1, 4
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    if (count(a > 50*k) == 0) call show('none', k)
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    if (k /= 2) call show('least', -minval(a - k)**2)
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    if (mod(sum(a) + k, 3) == 0) then
      call show('third', k)
      cycle
    else if (k == 2) then
      a(k) = 1000
    else
      print *, 'other'
    end if
    call leave(500)
  end do

  k = 0
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
10 total = sum(a*k)
  k = k + 1
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
20 a = a + k
  print *, total
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  if (minval(a) < 5) go to 10
  k = k + 1
  if (k < 7) go to 20
  do 30 k = 1, 3
    a(k) = k
30 total = total + sum(a)
  print *, total

  ! The call may change the array before the sum reads it.
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  call show('spoiled', spoil() + sum(a))
  call maybe()
  call maybe(a)
  print *, calls

  x = 3
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  print '(es20.10)', norm2(x)
  do k = -300, 300, 150
    x = 3*10d0**k
    x(1) = norm2(x)
    print '(2es20.10e3)', x(1), norm2(x(2:k/10))
  end do
end program
