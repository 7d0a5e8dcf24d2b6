! Lanes are for what the host compiler cannot vectorize, and only where they gain.
! RUN: %chosen
! RUN: quern explain -O3 --lanes=off %s | not grep "runs in [0-9]"
! RUN: quern explain -O0 %s | not grep "runs in [0-9]"
! RUN: not quern explain --lanes=some %s 2>&1 | grep 'takes on, off or always'
subroutine step(u, k, n, m)
  real(8) :: u(n, m), k(n, m), c(n)

  ! CHOSEN: :[[@LINE+2]]: parallelized
  ! CHOSEN-NEXT: 'j' at line [[@LINE+1]] runs in 4 lanes
  do j = 1, m
    c(1) = 0
    do i = 2, n
      c(i) = k(i, j)/(1 + k(i, j)*(2 - c(i - 1)))
    end do
    do i = n - 1, 1, -1
      u(i, j) = u(i, j) + c(i)*u(i + 1, j)
    end do
  end do

  ! CHOSEN: :[[@LINE+2]]: parallelized
  ! CHOSEN-NOT: runs in {{[0-9]}}
  do j = 1, m
    do i = 1, n
      u(i, j) = u(i, j)/(1 + k(i, j))
    end do
  end do
end
